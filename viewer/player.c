#include "player.h"

#include <SDL.h>
#include <math.h>
#include <stdlib.h>
#include <weft/edges.h>

/* A picture that takes longer than this would hold up a dragged seam, and waits for the drop. */
#define QUICK_SECONDS 0.008

/* One may be in the window while the other is drawn on. */
typedef struct Pair {
    WeftImage images[2];
    int latest;
} Pair;

struct Player {
    SDL_Thread *thread;
    SDL_mutex *lock;
    SDL_cond *changed;

    /* Under the lock. */
    Wish wish;
    PinList pins;
    bool is_asked, has_frame, is_stopping;

    /* The thread's own. It starts on a frame only once the last one is taken. */
    Footage *footage;
    Frame frames[2], *last;
    Pair colours, greys;
    WeftImage colour;
    CellTable table;
    PinList wanted_pins, applied_pins;
    double due, render_seconds;
    uint64_t version;
};

static WeftImage *spare_of(Pair *pair) {
    return &pair->images[!pair->latest];
}

static bool is_filter(Stage stage) {
    return stage >= STAGE_GREY && stage <= STAGE_SHARP_EDGES;
}

static WeftStatus filter(Player *player, Stage stage, WeftImage *result, WeftError *error) {
    const Facts *facts = &player->footage->facts;
    WeftDevice *device = player->footage->run->device;
    WeftImage *grey = spare_of(&player->greys);
    if (!grey->planes[0].data) {
        *grey = (WeftImage){.format = WEFT_FORMAT_GRAY,
                            .width = facts->picture.width,
                            .height = facts->picture.height};
        TRY(weft_device_alloc_image(device, grey, error));
    }
    WeftEdgesParams params;
    weft_edges_defaults(&params, sizeof params);
    params.stage = stage == STAGE_GREY      ? WEFT_EDGES_STAGE_GRAY
                   : stage == STAGE_BLURRED ? WEFT_EDGES_STAGE_BLUR
                                            : WEFT_EDGES_STAGE_EDGES;
    params.blur = stage != STAGE_SHARP_EDGES;
    if (facts->has_view && facts->view.projection == WEFT_PROJECTION_EQUIRECT &&
        facts->view.hfov == 360 && facts->view.width == grey->width)
        params.border = WEFT_BORDER_WRAP;
    TRY(weft_edges(device, &player->colour, grey, &params, error));
    player->greys.latest ^= 1;
    *result = *grey;
    return WEFT_OK;
}

static WeftStatus make_picture(Player *player, Frame *frame, bool anew, WeftError *error) {
    Footage *footage = player->footage;
    Stats *stats = &footage->run->stats;
    const double start = seconds_now() - stats->setup_seconds; /* a clock that planning stops */
    if (anew) {
        WeftImage colour;
        frame->is_behind = false;
        TRY(footage_render(footage, frame->wish.camera, spare_of(&player->colours), &colour,
                           error));
        player->colour = colour;
        player->render_seconds = seconds_now() - stats->setup_seconds - start;
        stats_add_frame(stats, player->render_seconds);
    }
    const double rendered = seconds_now();
    WeftImage picture = player->colour;
    if (is_filter(frame->wish.stage))
        TRY(filter(player, frame->wish.stage, &picture, error));
    player->colours.latest ^= anew;
    frame->picture = picture;
    frame->picture_version = ++player->version;
    frame->seconds = player->render_seconds + seconds_now() - rendered;
    return WEFT_OK;
}

static WeftStatus draw_seams(Player *player, Frame *frame, WeftError *error) {
    const Footage *footage = player->footage;
    const bool cost = frame->wish.stage == STAGE_COST;
    const bool overlay = cost || frame->wish.stage == STAGE_AREAS;
    if (!frame->wish.seams && !overlay)
        return WEFT_OK;
    const WeftSeamMap *map;
    TRY(weft_stitcher_seams(footage->job.stitching.stitcher, cost, &map, error));
    if (frame->wish.seams)
        TRY(outline_trace(&frame->outline, map, &footage->facts, error));
    if (overlay) {
        TRY(overlay_paint(&frame->overlay, &player->table, map, &footage->facts, cost, error));
        frame->overlay_version = ++player->version;
    }
    return WEFT_OK;
}

static bool is_running(const Player *player, const Wish *wish) {
    return wish->playing && !wish->dragging && !player->footage->at_end;
}

static bool may_catch_up(const Player *player, const Wish *wish) {
    return player->last->is_behind && (!wish->dragging || player->last->seconds < QUICK_SECONDS);
}

static WeftStatus follow_time(Player *player, const Wish *wish, WeftError *error) {
    Footage *footage = player->footage;
    const double now = seconds_now(), period = footage->facts.live ? 0 : footage->facts.period;
    int64_t steps = wish->steps - player->last->wish.steps;
    if (steps || !is_running(player, &player->last->wish))
        player->due = now + period;
    else if (is_running(player, wish) && now >= player->due) {
        steps = 1;
        /* A late frame is made up for, but a slow machine shows every frame. */
        player->due = fmax(player->due + period, now - period);
    }
    return footage_move(footage, steps, error);
}

static WeftStatus fill_frame(Player *player, Frame *frame, WeftError *error) {
    Footage *footage = player->footage;
    const Frame *last = player->last;
    const Wish *wish = &frame->wish;
    const PinList *pins = &player->wanted_pins;
    const bool pins_moved = !pin_lists_match(pins, &player->applied_pins);
    if (pins_moved) {
        pin_list_copy(&player->applied_pins, pins);
        TRY(weft_stitcher_set_pins(footage->job.stitching.stitcher, pins->items, pins->count,
                                   error));
        frame->is_behind = true;
    }
    /* Where time could not go, the rest of the wish still holds. */
    const WeftStatus moved = follow_time(player, wish, error);
    const bool anew = !last->picture_version || footage->index != last->index ||
                      wish->camera != last->wish.camera ||
                      (!pins_moved && may_catch_up(player, wish));
    if (anew || wish->stage != last->wish.stage)
        TRY(make_picture(player, frame, anew, error));
    TRY(draw_seams(player, frame, error));
    return moved;
}

static Frame *make_frame(Player *player, const Wish *wish) {
    const Frame *last = player->last;
    Frame *frame = &player->frames[last == player->frames];
    *frame = (Frame){.wish = *wish,
                     .picture = last->picture,
                     .picture_version = last->picture_version,
                     .overlay = frame->overlay,
                     .outline = {frame->outline.strokes, 0, frame->outline.capacity},
                     .is_behind = last->is_behind,
                     .seconds = last->seconds};
    WeftError error;
    const WeftStatus status = fill_frame(player, frame, &error);
    if (status)
        set_failure(&frame->failure, status, "%s", error.message);
    frame->index = player->footage->index;
    frame->at_end = player->footage->at_end;
    return frame;
}

/* With the lock held. False when it is time to stop. */
static bool wait_for_work(Player *player) {
    while (!player->is_stopping) {
        const bool ticks = !player->has_frame && is_running(player, &player->wish);
        const double left = player->due - seconds_now();
        if (!player->has_frame &&
            (player->is_asked || may_catch_up(player, &player->wish) || (ticks && left <= 0)))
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
        const Wish wish = player->wish;
        pin_list_copy(&player->wanted_pins, &player->pins);
        player->is_asked = false;
        SDL_UnlockMutex(player->lock);
        Frame *frame = make_frame(player, &wish);
        SDL_LockMutex(player->lock);
        publish(player, frame);
    }
    SDL_UnlockMutex(player->lock);
    return 0;
}

WeftStatus player_start(Footage *footage, const Wish *wish, const PinList *pins, Player **started,
                        WeftError *error) {
    Player *player = *started = calloc(1, sizeof *player);
    if (!player)
        return FAIL_MEMORY(error);
    player->footage = footage;
    player->last = player->frames;
    player->wish = *wish;
    pin_list_copy(&player->pins, pins);
    pin_list_copy(&player->wanted_pins, pins);
    pin_list_copy(&player->applied_pins, pins);
    publish(player, make_frame(player, wish));
    if (player->last->failure.status) {
        *error = player->last->failure;
        return blame(footage->facts.name, error->status, error);
    }
    if (footage->run->options.dump) {
        const Work stitching = stitching_work(&footage->job.stitching);
        TRY(stitching.dump(stitching.state, footage->job.inputs.frames, error));
    }
    if (!(player->lock = SDL_CreateMutex()) || !(player->changed = SDL_CreateCond()) ||
        !(player->thread = SDL_CreateThread(work, "player", player)))
        return FAIL(error, WEFT_ERROR_MEMORY, "cannot start a thread: %s", SDL_GetError());
    return WEFT_OK;
}

void player_stop(Player *player) {
    if (!player)
        return;
    if (player->thread) {
        interrupt(); /* it may be waiting for a pipe */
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

void player_ask(Player *player, const Wish *wish, const PinList *pins) {
    SDL_LockMutex(player->lock);
    player->wish = *wish;
    pin_list_copy(&player->pins, pins);
    player->is_asked = true;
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
