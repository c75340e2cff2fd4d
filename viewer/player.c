#include "player.h"

#include <SDL.h>
#include <math.h>
#include <stdlib.h>
#include <weft/edges.h>

/* If a picture takes longer than this, it is not remade until a dragged seam is dropped. */
#define QUICK_SECONDS 0.008

/* The window may show one image while the next is made in the other. */
typedef struct DoubleBuffer {
    WeftImage images[2];
    int latest;
} DoubleBuffer;

struct Player {
    SDL_Thread *thread;
    SDL_mutex *lock;
    SDL_cond *changed;

    /* The lock guards these. */
    Request request;
    PinList pins;
    bool has_request, has_frame, is_stopping;

    /* Only the player's thread uses these. It starts on a new frame once the last one has been
     * taken. */
    Footage *footage;
    Frame frames[2], *last;
    DoubleBuffer colours, greys;
    WeftImage colour;
    CellTable table;
    PinList wanted_pins, applied_pins;
    int64_t steps_left; /* of a long move */
    double due, render_seconds;
    uint64_t version;
};

static WeftImage *spare_of(DoubleBuffer *buffers) {
    return &buffers->images[!buffers->latest];
}

static bool is_filter(Stage stage) {
    return stage >= STAGE_GREY && stage <= STAGE_SHARP_EDGES;
}

static WeftStatus filter(Player *player, Stage stage, WeftImage *result, WeftError *error) {
    const FootageInfo *info = &player->footage->info;
    WeftDevice *device = player->footage->run->device;
    WeftImage *grey = spare_of(&player->greys);
    if (!grey->planes[0].data) {
        *grey = (WeftImage){.format = WEFT_FORMAT_GRAY,
                            .width = info->picture.width,
                            .height = info->picture.height};
        TRY(weft_device_alloc_image(device, grey, error));
    }
    WeftEdgesParams params;
    weft_edges_defaults(&params, sizeof params);
    params.stage = stage == STAGE_GREY      ? WEFT_EDGES_STAGE_GRAY
                   : stage == STAGE_BLURRED ? WEFT_EDGES_STAGE_BLUR
                                            : WEFT_EDGES_STAGE_EDGES;
    params.blur = stage != STAGE_SHARP_EDGES;
    if (info->has_view && info->view.projection == WEFT_PROJECTION_EQUIRECT &&
        info->view.hfov == 360 && info->view.width == grey->width)
        params.border = WEFT_BORDER_WRAP;
    TRY(weft_edges(device, &player->colour, grey, &params, error));
    player->greys.latest ^= 1;
    *result = *grey;
    return WEFT_OK;
}

static WeftStatus make_picture(Player *player, Frame *frame, bool rerender, WeftError *error) {
    Footage *footage = player->footage;
    Stats *stats = &footage->run->stats;
    /* Time that goes into planning does not count as the frame's. */
    const double start = seconds_now() - stats->setup_seconds;
    if (rerender) {
        WeftImage colour;
        frame->is_stale = false;
        TRY(footage_render(footage, frame->request.camera, spare_of(&player->colours), &colour,
                           error));
        player->colour = colour;
        player->render_seconds = seconds_now() - stats->setup_seconds - start;
        stats_add_frame(stats, player->render_seconds);
    }
    const double rendered = seconds_now();
    WeftImage picture = player->colour;
    if (is_filter(frame->request.stage))
        TRY(filter(player, frame->request.stage, &picture, error));
    player->colours.latest ^= rerender;
    frame->picture = picture;
    frame->picture_version = ++player->version;
    frame->seconds = player->render_seconds + seconds_now() - rendered;
    return WEFT_OK;
}

static WeftStatus draw_seams(Player *player, Frame *frame, WeftError *error) {
    const Footage *footage = player->footage;
    const bool cost = frame->request.stage == STAGE_COST;
    const bool overlay = cost || frame->request.stage == STAGE_AREAS;
    if (!frame->request.seams && !overlay)
        return WEFT_OK;
    const WeftView view = footage_view_in_rig(footage);
    const WeftSeamMap *map;
    TRY(weft_stitcher_seams(footage_stitcher(footage), cost, &map, error));
    if (frame->request.seams)
        TRY(outline_trace(&frame->outline, map, &view, &footage->info, error));
    if (overlay) {
        TRY(overlay_paint(&frame->overlay, &player->table, map, &view, &footage->info, cost,
                          error));
        frame->overlay_version = ++player->version;
    }
    return WEFT_OK;
}

static bool is_running(const Player *player, const Request *request) {
    return request->playing && !request->dragging && !player->footage->at_end;
}

static bool may_catch_up(const Player *player, const Request *request) {
    return player->last->is_stale && (!request->dragging || player->last->seconds < QUICK_SECONDS);
}

static WeftStatus follow_time(Player *player, const Request *request, WeftError *error) {
    Footage *footage = player->footage;
    const double now = seconds_now(), period = footage->info.live ? 0 : footage->info.period;
    const Request *last = &player->last->request;
    int64_t steps = request->seeks == last->seeks
                        ? player->steps_left + request->steps - last->steps
                        : request->sought + request->steps - footage->frame->index;
    if (steps || !is_running(player, last))
        player->due = now + period;
    else if (is_running(player, request) && now >= player->due) {
        steps = 1;
        /* Playback catches up by one period at most, and never leaves out a frame. */
        player->due = fmax(player->due + period, now - period);
    }
    player->steps_left = steps;
    return footage_move(footage, &player->steps_left, error);
}

static WeftStatus fill_frame(Player *player, Frame *frame, WeftError *error) {
    Footage *footage = player->footage;
    const Frame *last = player->last;
    const Request *request = &frame->request;
    const PinList *pins = &player->wanted_pins;
    const bool pins_moved = !pin_lists_match(pins, &player->applied_pins);
    if (pins_moved) {
        pin_list_copy(&player->applied_pins, pins);
        TRY(weft_stitcher_set_pins(footage_stitcher(footage), pins->items, pins->count, error));
        frame->is_stale = true;
    }
    const bool flow_changed = last->picture_version && request->flow != last->request.flow;
    if (flow_changed)
        TRY(weft_stitcher_set_parallax(footage_stitcher(footage),
                                       request->flow ? WEFT_PARALLAX_FLOW : WEFT_PARALLAX_NONE,
                                       error));
    /* If the step or seek fails, the rest of the request is still carried out. */
    const WeftStatus moved = follow_time(player, request, error);
    const bool rerender = !last->picture_version || footage->frame->index != last->index ||
                          request->camera != last->request.camera || flow_changed ||
                          (!pins_moved && may_catch_up(player, request));
    if (rerender || request->stage != last->request.stage)
        TRY(make_picture(player, frame, rerender, error));
    TRY(draw_seams(player, frame, error));
    return moved;
}

static Frame *make_frame(Player *player, const Request *request) {
    const Frame *last = player->last;
    Frame *frame = &player->frames[last == player->frames];
    *frame = (Frame){.request = *request,
                     .picture = last->picture,
                     .picture_version = last->picture_version,
                     .overlay = frame->overlay,
                     .outline = {frame->outline.strokes, 0, frame->outline.capacity},
                     .is_stale = last->is_stale,
                     .seconds = last->seconds};
    WeftError error;
    const WeftStatus status = fill_frame(player, frame, &error);
    if (status)
        set_failure(&frame->failure, status, "%s", error.message);
    frame->index = player->footage->frame->index;
    frame->view_in_rig = footage_view_in_rig(player->footage);
    frame->goal = frame->index + player->steps_left;
    frame->at_end = player->footage->at_end;
    return frame;
}

/* The caller holds the lock. Returns false when it is time to stop. */
static bool wait_for_work(Player *player) {
    while (!player->is_stopping) {
        const bool ticks = !player->has_frame && is_running(player, &player->request);
        const double left = player->due - seconds_now();
        if (!player->has_frame && (player->has_request || player->steps_left ||
                                   may_catch_up(player, &player->request) || (ticks && left <= 0)))
            return true;
        SDL_CondWaitTimeout(player->changed, player->lock,
                            ticks ? (Uint32)ceil(1e3 * left) : SDL_MUTEX_MAXWAIT);
    }
    return false;
}

static void publish(Player *player, Frame *frame) {
    player->last = frame;
    player->has_frame = true;
    SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}

static int work(void *user) {
    Player *player = user;
    SDL_LockMutex(player->lock);
    while (wait_for_work(player)) {
        const Request request = player->request;
        pin_list_copy(&player->wanted_pins, &player->pins);
        player->has_request = false;
        SDL_UnlockMutex(player->lock);
        Frame *frame = make_frame(player, &request);
        SDL_LockMutex(player->lock);
        publish(player, frame);
    }
    SDL_UnlockMutex(player->lock);
    return 0;
}

WeftStatus player_start(Footage *footage, const Request *request, const PinList *pins,
                        Player **started, WeftError *error) {
    Player *player = *started = calloc(1, sizeof *player);
    if (!player)
        return FAIL_MEMORY(error);
    player->footage = footage;
    player->last = player->frames;
    player->request = *request;
    pin_list_copy(&player->pins, pins);
    pin_list_copy(&player->wanted_pins, pins);
    pin_list_copy(&player->applied_pins, pins);
    publish(player, make_frame(player, request));
    if (player->last->failure.status) {
        *error = player->last->failure;
        return prefix_failure(footage->info.name, error->status, error);
    }
    if (footage->run->options.job.dump_folder)
        TRY(weft_job_dump(footage->run->job, error));
    if (!(player->lock = SDL_CreateMutex()) || !(player->changed = SDL_CreateCond()) ||
        !(player->thread = SDL_CreateThread(work, "player", player)))
        return FAIL(error, WEFT_ERROR_MEMORY, "cannot start a thread: %s", SDL_GetError());
    return WEFT_OK;
}

void player_stop(Player *player) {
    if (!player)
        return;
    if (player->thread) {
        interrupt(); /* The thread may be waiting for a pipe. */
        SDL_LockMutex(player->lock);
        player->is_stopping = true;
        SDL_CondSignal(player->changed);
        SDL_UnlockMutex(player->lock);
        SDL_WaitThread(player->thread, NULL);
    }
    SDL_DestroyCond(player->changed);
    SDL_DestroyMutex(player->lock);
    for (int index = 0; index < 2; index++) {
        weft_device_free_image(player->footage->run->device, &player->colours.images[index]);
        weft_device_free_image(player->footage->run->device, &player->greys.images[index]);
        weft_image_free(&player->frames[index].overlay);
        free(player->frames[index].outline.strokes);
    }
    free(player->table.cells);
    free(player);
}

void player_request(Player *player, const Request *request, const PinList *pins) {
    SDL_LockMutex(player->lock);
    player->request = *request;
    pin_list_copy(&player->pins, pins);
    player->has_request = true;
    SDL_CondSignal(player->changed);
    SDL_UnlockMutex(player->lock);
}

const Frame *player_take(Player *player) {
    SDL_LockMutex(player->lock);
    const Frame *frame = player->has_frame ? player->last : NULL;
    player->has_frame = false;
    SDL_CondSignal(player->changed);
    SDL_UnlockMutex(player->lock);
    return frame;
}
