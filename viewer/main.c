/* weft-view, which `weft view` starts. */
#include "viewer.h"

#include <stdio.h>
#include <stdlib.h>

static void take_frame(Viewer *viewer) {
    const Frame *frame = player_take(viewer->player);
    if (!frame)
        return;
    viewer->frame = frame;
    viewer->needs_drawing = true;
    /* A failure does not end the viewer, which may hold pins that are not saved. */
    if (frame->failure.status && frame->failure.status != WEFT_ERROR_CANCELLED)
        notify(viewer, TALK_ERROR, "%s", frame->failure.message);
    const bool has_stopped = frame->at_end || frame->failure.status;
    if (has_stopped && viewer->wish.playing && frame->wish.steps == viewer->wish.steps) {
        viewer->wish.playing = false;
        player_ask(viewer->player, &viewer->wish, &viewer->pins.now);
    }
}

static void run_loop(Viewer *viewer) {
    enum { POLL_MS = 100 }; /* for Ctrl-C, and for a notice's end */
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
        if (!was_interrupted && (was_interrupted = is_interrupted(NULL)))
            request_quit(viewer);
    }
}

static WeftStatus show(Viewer *viewer, Footage *footage, Run *run, const ViewSettings *settings,
                       WeftError *error) {
    TRY(window_connect(error));
    TRY(footage_open(footage, run, &settings->stitch, error));
    const Facts *facts = viewer->facts = &footage->facts;
    snprintf(viewer->device_name, sizeof viewer->device_name, "%s",
             weft_device_info(run->device)->name);
    pins_init(&viewer->pins, facts->rig);
    viewer->wish = (Wish){.camera = ALL_CAMERAS, .playing = !facts->still && !settings->paused};

    WeftDeviceParams params;
    weft_device_defaults(&params, sizeof params);
    params.name = "cpu";
    params.threads = 1; /* a pool would wait for cores that the player has */
    TRY(weft_device_open(&params, &viewer->device, error));
    TRY(player_start(footage, &viewer->wish, &viewer->pins.now, &viewer->player, error));
    TRY(window_open(&viewer->window, settings->window, error));
    look_init(&viewer->look, facts, settings->flat);
    look_resize(&viewer->look, window_size(&viewer->window));
    run_loop(viewer);
    return WEFT_OK;
}

static WeftStatus view(Run *run, void *settings, WeftError *error) {
    if (!run->name_count && !((ViewSettings *)settings)->stitch.rig)
        return FAIL_USAGE(error, "no input is named");
    Footage footage = {0};
    Viewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer)
        return FAIL_MEMORY(error);
    const WeftStatus status = show(viewer, &footage, run, settings, error);
    player_stop(viewer->player); /* first, since its events are sent to the window */
    tiles_release(&viewer->picture_tiles);
    tiles_release(&viewer->overlay_tiles);
    window_close(&viewer->window);
    footage_close(&footage);
    weft_device_close(viewer->device);
    pins_release(&viewer->pins);
    free(viewer);
    /* No SDL_Quit: on X11 it can meet SDL's own last wake-up, sent to a window that has gone, and
     * Xlib then ends the process with status 1. */
    return status;
}

int main(int count, char **words) {
    Command command = view_command;
    command.execute = view;
    return command_main(&command, count - 1, words + 1);
}
