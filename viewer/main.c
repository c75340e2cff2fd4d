/* weft-view, which `weft view` starts. */
#include "view.h"
#include "viewer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void take_frame(Viewer *viewer) {
    const Frame *frame = player_take(viewer->player);
    if (!frame)
        return;
    const bool has_moved = !viewer->frame || frame->index != viewer->shown_index;
    viewer->frame = frame;
    viewer->shown_index = frame->index;
    if (has_moved)
        follow_path(viewer);
    viewer->needs_drawing = true;
    /* A failure does not end the viewer, which may hold edits that are not saved. */
    if (frame->failure.status && frame->failure.status != WEFT_ERROR_CANCELLED)
        notify(viewer, WEFT_LOG_ERROR, "%s", frame->failure.message);
    const bool has_stopped = frame->at_end || frame->failure.status;
    if (has_stopped && viewer->request.playing && frame->request.steps == viewer->request.steps &&
        frame->request.seeks == viewer->request.seeks) {
        viewer->request.playing = false;
        player_request(viewer->player, &viewer->request, &viewer->pins.now);
    }
}

static void run_loop(Viewer *viewer) {
    /* The wait has a timeout, since Ctrl-C and the expiry of a notice send no event. */
    enum { POLL_MS = 100 };
    bool was_interrupted = false;
    while (!viewer->is_done) {
        take_frame(viewer);
        if (*viewer->notice && seconds_now() > viewer->notice_end) {
            *viewer->notice = 0;
            viewer->needs_drawing = true;
        }
        if (viewer->needs_drawing)
            present(viewer);
        SDL_Event event;
        for (int got = SDL_WaitEventTimeout(&event, POLL_MS); got && !viewer->is_done;
             got = SDL_PollEvent(&event))
            handle_event(viewer, &event);
        if (!was_interrupted && (was_interrupted = is_interrupted()))
            request_quit(viewer);
    }
}

static WeftStatus set_up_look(Viewer *viewer, bool flat, WeftError *error) {
    const FootageInfo *info = viewer->info;
    Viewport *viewport = &viewer->viewport;
    viewport_init(viewport, info, flat);
    if (*viewer->keys.file && !viewport->can_turn)
        return FAIL_USAGE(error, "%s: it cannot be shown in perspective, as --path needs",
                          info->name);
    if (*viewer->keys.file && !flat && !viewport->in_perspective)
        viewport_toggle_perspective(viewport);
    viewport_resize(viewport, window_size(&viewer->window));
    WeftKeyFrame look = viewport_look(viewport);
    look.hfov = isnan(info->hfov) ? look.hfov : info->hfov;
    if (!isnan(info->hfov))
        viewport_set_look(viewport, look);
    viewer->keys.own =
        (WeftKeyFrame){0, info->view.yaw, info->view.pitch, info->view.roll, look.hfov};
    viewer->keys.period = info->period;
    viewer->follows_path = viewer->keys.count;
    memcpy(viewer->saved_level, info->level, sizeof viewer->saved_level);
    return WEFT_OK;
}

static WeftStatus show(Viewer *viewer, Footage *footage, Run *run, WeftError *error) {
    const Options *options = &run->options;
    TRY(window_connect(error));
    if (options->job.path)
        TRY(key_frames_load(&viewer->keys, options->job.path, error));
    TRY(footage_open(footage, run, error));
    const FootageInfo *info = viewer->info = &footage->info;
    snprintf(viewer->device_name, sizeof viewer->device_name, "%s",
             weft_device_info(run->device)->name);
    pins_init(&viewer->pins, info->rig);
    viewer->request = (Request){.camera = ALL_CAMERAS,
                                .flow = info->starts_with_flow,
                                .playing = !info->still && !options->paused};

    WeftDeviceParams params;
    weft_device_defaults(&params, sizeof params);
    params.name = "cpu";
    params.threads = 1; /* More threads would wait for the cores that the player is using. */
    TRY(weft_device_open(&params, &viewer->device, error));
    TRY(player_start(footage, &viewer->request, &viewer->pins.now, &viewer->player, error));
    TRY(window_open(&viewer->window, options->window, error));
    TRY(set_up_look(viewer, options->flat, error));
    run_loop(viewer);
    return WEFT_OK;
}

static WeftStatus view(Run *run, WeftError *error) {
    if (!run->name_count && !run->options.rig)
        return FAIL_USAGE(error, "no input is named");
    Footage footage = {0};
    Viewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer)
        return FAIL_MEMORY(error);
    const WeftStatus status = show(viewer, &footage, run, error);
    /* The player sends events to the window, so it is stopped first. */
    player_stop(viewer->player);
    tiles_release(&viewer->picture_tiles);
    tiles_release(&viewer->overlay_tiles);
    window_close(&viewer->window);
    footage_close(&footage);
    weft_device_close(viewer->device);
    pins_release(&viewer->pins);
    key_frames_release(&viewer->keys);
    free(viewer);
    /* SDL_Quit is not called. On X11 it can receive SDL's last wake-up event for a window that has
     * gone, and Xlib then ends the process with status 1. */
    return status;
}

int main(int count, char **words) {
    Command command = view_command;
    command.execute = view;
    return command_main(&command, count - 1, words + 1);
}
