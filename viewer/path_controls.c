/* What the keys for the roll, the level and the path do. */
#include "viewer.h"

#include <math.h>
#include <string.h>

const char look_keys[] = "\n"
                         ", . Ctrl+drag roll; Shift makes the keys finer\n"
                         "X, J, Shift+J guide lines; this is level; undo it\n"
                         "V             save the level and the view\n"
                         "I, D          add a key frame here, delete it\n"
                         "PgUp, PgDn    the key frame before or after\n"
                         "M             the view follows the path, or not\n"
                         "W, Ctrl+S     save key frames, level and pins\n";

void follow_path(Viewer *viewer) {
    if (viewer->follows_path && viewer->keys.count) {
        const double time = (double)viewer->frame->index * viewer->info->period;
        viewport_set_look(&viewer->viewport, key_frames_look(&viewer->keys, time));
    }
}

/* `level` is the new one. What the window and the key frames show stays the same. */
static WeftStatus change_level(Viewer *viewer, const double level[3], WeftError *error) {
    const bool was_unsaved = viewer->keys.is_unsaved;
    TRY(key_frames_change_level(&viewer->keys, viewer->viewport.level, level, error));
    viewport_set_level(&viewer->viewport, level);
    if (!viewer->info->stabilises) {
        notify(viewer, WEFT_LOG_VERBOSE, "the level is %.1f,%.1f", level[1], level[2]);
        return WEFT_OK;
    }
    viewer->keys.is_unsaved = was_unsaved;
    notify(viewer, WEFT_LOG_INFO,
           "a stabilised output keeps its own level, so this one holds only in the window");
    return WEFT_OK;
}

static WeftStatus take_level(Viewer *viewer, WeftError *error) {
    const WeftKeyFrame look = viewport_look(&viewer->viewport);
    double level[3];
    memcpy(level, viewer->viewport.level, sizeof level);
    weft_path_find_level(&look, level);
    return change_level(viewer, (double[]){0, rounded_angle(level[1]), rounded_angle(level[2])},
                        error);
}

static void jump_to_key(Viewer *viewer, int direction) {
    const KeyFrames *keys = &viewer->keys;
    const int key = key_frames_find(keys, wanted_frame(viewer), direction);
    if (key < 0) {
        notify(viewer, WEFT_LOG_VERBOSE, "there is no %s key frame",
               direction < 0 ? "earlier" : "later");
        return;
    }
    viewer->request.playing = false;
    seek_to(viewer, key_frames_index(keys, key));
    viewport_set_look(&viewer->viewport, key_frames_look(keys, keys->items[key].time));
}

static WeftStatus press_in_perspective(Viewer *viewer, SDL_Keysym key, WeftError *error) {
    const bool is_shifted = key.mod & KMOD_SHIFT;
    if (key.sym == SDLK_i)
        return key_frames_set(&viewer->keys, viewer->frame->index, viewport_look(&viewer->viewport),
                              error);
    if (key.sym == SDLK_j)
        return is_shifted ? change_level(viewer, viewer->info->level, error)
                          : take_level(viewer, error);
    if (key.sym == SDLK_v)
        return save_view(viewer, error);
    const double degrees = (key.sym == SDLK_COMMA ? -1 : 1) * (is_shifted ? 0.1 : 1);
    viewport_roll(&viewer->viewport, degrees * DEGREE);
    return WEFT_OK;
}

WeftStatus press_look_key(Viewer *viewer, SDL_Keysym key, WeftError *error) {
    switch (key.sym) {
    case SDLK_COMMA:
    case SDLK_PERIOD:
    case SDLK_i:
    case SDLK_j:
    case SDLK_v:
        if (viewer->viewport.in_perspective)
            return press_in_perspective(viewer, key, error);
        viewport_toggle_perspective(&viewer->viewport);
        follow_path(viewer);
        if (key.sym == SDLK_COMMA || key.sym == SDLK_PERIOD)
            return press_in_perspective(viewer, key, error);
        /* The others would record a view that the user has not seen yet. */
        notify(viewer, WEFT_LOG_INFO, "the view is now in perspective; aim it, and press %s again",
               SDL_GetKeyName(key.sym));
        break;
    case SDLK_d:
        if (!key_frames_remove(&viewer->keys, viewer->frame->index))
            notify(viewer, WEFT_LOG_VERBOSE, "there is no key frame here");
        else if (!viewer->keys.count && viewer->keys.seen.st_mode)
            report_empty_path(viewer);
        break;
    case SDLK_PAGEUP:
    case SDLK_PAGEDOWN:
        jump_to_key(viewer, key.sym == SDLK_PAGEUP ? -1 : 1);
        break;
    case SDLK_m:
        viewer->follows_path = !viewer->follows_path && viewer->keys.count;
        if (!viewer->keys.count)
            notify(viewer, WEFT_LOG_VERBOSE, "there is no path yet; I adds a key frame");
        follow_path(viewer);
        break;
    case SDLK_x:
        viewer->shows_guides = !viewer->shows_guides;
        break;
    }
    return WEFT_OK;
}
