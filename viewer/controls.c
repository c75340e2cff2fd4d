/* What keys and the pointer do. */
#include "viewer.h"

#include <math.h>
#include <string.h>

#define ZOOM_STEP 1.189207115002721 /* four of them double the size */
#define SEEK_SECONDS 5.0

const char common_keys[] = "Drag, wheel   turn or pan, zoom; + and - zoom too\n"
                           "F             flat or perspective\n"
                           "P, R          pixels at 100%, reset the view\n"
                           "C, G, B, E, N colour, grey, blur, edges, sharp edges\n"
                           "Space, T      pause or play, the timeline\n"
                           "Left, Right   one frame back or on\n"
                           "Down, Up      five seconds back or on\n"
                           "Home, End     the first or last frame\n"
                           "S, Shift+S    save what is shown, the whole picture\n"
                           "H, Q, Escape  this list, quit\n";

const char rig_keys[] = "\n"
                        "L             the seams' lines, to drag\n"
                        "A, K          each camera's area, the cost\n"
                        "O             optical flow on or off\n"
                        "0-9, Tab      one camera alone, the next one\n"
                        "Drag a seam   add a pin, or move one\n"
                        "Right click   remove a pin; Delete does too\n"
                        "U, Ctrl+Z     undo\n";

void send_request(Viewer *viewer) {
    viewer->request.dragging = viewer->drag == DRAG_PIN || viewer->drag == DRAG_TIME;
    player_request(viewer->player, &viewer->request, &viewer->pins.now);
}

void seek_to(Viewer *viewer, int64_t frame) {
    viewer->request.seeks++;
    viewer->request.sought = frame;
    viewer->request.steps = 0;
}

int64_t wanted_frame(const Viewer *viewer) {
    const Request *request = &viewer->request;
    return request->seeks == viewer->frame->request.seeks ? viewer->frame->goal
                                                          : request->sought + request->steps;
}

static void let_go(Viewer *viewer) {
    viewer->drag = DRAG_NOTHING;
    if (viewer->request.dragging)
        send_request(viewer);
}

/* ---- Keys ---- */

void request_quit(Viewer *viewer) {
    let_go(viewer);
    const char *unsaved = unsaved_edits(viewer);
    viewer->is_done = !unsaved;
    viewer->asks_to_quit = viewer->needs_drawing = unsaved;
    if (unsaved)
        log_message(WEFT_LOG_INFO, "save %s? In the window, Y saves and N only quits", unsaved);
}

static WeftStatus answer(Viewer *viewer, SDL_Keycode key, WeftError *error) {
    const bool saves = key == SDLK_y || key == SDLK_w || key == SDLK_RETURN;
    const WeftStatus status = saves ? save_edits(viewer, error) : WEFT_OK;
    viewer->is_done = (saves && !status) || key == SDLK_n;
    viewer->asks_to_quit = key != SDLK_ESCAPE && unsaved_edits(viewer);
    return status;
}

static void step(Viewer *viewer, int64_t frames) {
    viewer->request.steps += frames;
    viewer->request.playing &= frames != 1 && frames != -1;
}

static void press_time_key(Viewer *viewer, SDL_Keycode key) {
    const FootageInfo *info = viewer->info;
    const Frame *frame = viewer->frame;
    const int64_t leap = (int64_t)fmax(round(SEEK_SECONDS / info->period), 2);
    const int64_t far = INT32_MAX;
    if (key == SDLK_SPACE && frame->at_end && info->seekable)
        step(viewer, -far);
    if (key == SDLK_SPACE)
        viewer->request.playing = !viewer->request.playing;
    else if (key == SDLK_LEFT || key == SDLK_RIGHT)
        step(viewer, key == SDLK_LEFT ? -1 : 1);
    else if (key == SDLK_DOWN || key == SDLK_UP)
        step(viewer, key == SDLK_DOWN ? -leap : leap);
    else if (key == SDLK_HOME || (key == SDLK_END && info->seekable && info->frame_count))
        step(viewer, key == SDLK_HOME ? -far : far);
}

static WeftStatus press_rig_key(Viewer *viewer, SDL_Keysym key, WeftError *error) {
    Request *request = &viewer->request;
    const int cameras = weft_rig_camera_count(viewer->info->rig), digit = key.sym - SDLK_0;
    if (key.sym == SDLK_DELETE || key.sym == SDLK_BACKSPACE)
        return remove_pin(viewer, error);
    if (key.sym == SDLK_u || key.sym == SDLK_z) {
        viewer->drag = DRAG_NOTHING;
        if (!pins_undo(&viewer->pins))
            notify(viewer, WEFT_LOG_VERBOSE, "there is nothing to undo");
    } else if (key.sym == SDLK_l) {
        viewer->drag = DRAG_NOTHING;
        request->seams = !request->seams;
    } else if (key.sym == SDLK_o) {
        request->flow = !request->flow;
        notify(viewer, WEFT_LOG_VERBOSE, "optical flow is %s", request->flow ? "on" : "off");
    } else if (key.sym == SDLK_a || key.sym == SDLK_k) {
        request->stage = key.sym == SDLK_a ? STAGE_AREAS : STAGE_COST;
        request->camera = ALL_CAMERAS;
    } else if (key.sym == SDLK_TAB || (digit >= 0 && digit <= 9 && digit < cameras)) {
        const int next = key.sym == SDLK_TAB ? request->camera + 1 : digit;
        request->camera = next == request->camera || next == cameras ? ALL_CAMERAS : next;
        request->stage = request->stage >= STAGE_AREAS ? STAGE_COLOUR : request->stage;
    }
    return WEFT_OK;
}

static bool press_viewport_key(Viewport *viewport, SDL_Keycode key) {
    const Point middle = {viewport->window.width / 2.0, viewport->window.height / 2.0};
    if (key == SDLK_PLUS || key == SDLK_EQUALS || key == SDLK_KP_PLUS)
        viewport_zoom(viewport, ZOOM_STEP, middle);
    else if (key == SDLK_MINUS || key == SDLK_KP_MINUS)
        viewport_zoom(viewport, 1 / ZOOM_STEP, middle);
    else if (key == SDLK_p)
        viewport_zoom(viewport, 1 / viewport_scale(viewport), middle);
    else if (key == SDLK_f)
        viewport_toggle_perspective(viewport);
    else if (key == SDLK_r)
        viewport_reset(viewport);
    else
        return false;
    return true;
}

static WeftStatus press(Viewer *viewer, SDL_Keysym key, WeftError *error) {
    static const char stage_keys[] = "cgben"; /* in the order of Stage */
    const char *stage = key.sym > 0 && key.sym < 128 ? strchr(stage_keys, key.sym) : NULL;
    viewer->needs_drawing = true;
    if (viewer->asks_to_quit)
        return answer(viewer, key.sym, error);
    if (press_viewport_key(&viewer->viewport, key.sym))
        return WEFT_OK;
    const bool can_edit = viewer->info->rig || viewer->viewport.can_turn;
    if (can_edit && (key.sym == SDLK_w || (key.sym == SDLK_s && key.mod & KMOD_CTRL)))
        return save_edits(viewer, error);
    if (key.sym == SDLK_s)
        return key.mod & KMOD_SHIFT ? save_picture(viewer, error) : save_window(viewer, error);
    if (key.sym == SDLK_q || key.sym == SDLK_ESCAPE) {
        request_quit(viewer);
    } else if (key.sym == SDLK_h) {
        viewer->shows_help = !viewer->shows_help;
    } else if (key.sym == SDLK_t) {
        viewer->hides_timeline = !viewer->hides_timeline;
    } else if (stage) {
        viewer->request.stage = (Stage)(stage - stage_keys);
        if (viewer->request.stage == STAGE_COLOUR)
            viewer->request.camera = ALL_CAMERAS;
    } else {
        if (!viewer->info->still)
            press_time_key(viewer, key.sym);
        if (viewer->viewport.can_turn)
            TRY(press_look_key(viewer, key, error));
        if (viewer->info->rig)
            TRY(press_rig_key(viewer, key, error));
    }
    send_request(viewer);
    return WEFT_OK;
}

static bool may_repeat(SDL_Keycode key) {
    return (key >= SDLK_RIGHT && key <= SDLK_UP) || key == SDLK_PLUS || key == SDLK_EQUALS ||
           key == SDLK_MINUS || key == SDLK_KP_PLUS || key == SDLK_KP_MINUS || key == SDLK_COMMA ||
           key == SDLK_PERIOD;
}

/* ---- The pointer ---- */

static void scrub(Viewer *viewer, bool snaps) {
    seek_to(viewer, timeline_frame_at(viewer, viewer->pointer.x, snaps));
    send_request(viewer);
}

/* The picture turns round the window's centre as the pointer does. */
static void twist(Viewport *viewport, Point from, Point to) {
    const double x = viewport->window.width / 2.0, y = viewport->window.height / 2.0;
    viewport_roll(viewport, atan2(from.y - y, from.x - x) - atan2(to.y - y, to.x - x));
}

static WeftStatus press_left_button(Viewer *viewer, WeftError *error) {
    if (viewer->pointer.y > viewer->viewport.window.height - timeline_height(viewer)) {
        viewer->drag = DRAG_TIME;
        scrub(viewer, true);
    } else if (viewer->holds_control && viewer->viewport.in_perspective) {
        viewer->drag = DRAG_ROLL;
    } else {
        return grab_at_pointer(viewer, error);
    }
    return WEFT_OK;
}

static WeftStatus move_pointer(Viewer *viewer, int x, int y, WeftError *error) {
    const Point from = viewer->pointer, to = window_point(&viewer->window, x, y);
    viewer->pointer = to;
    if (viewer->drag == DRAG_PICTURE)
        viewport_drag(&viewer->viewport, (Point){to.x - from.x, to.y - from.y});
    else if (viewer->drag == DRAG_ROLL)
        twist(&viewer->viewport, from, to);
    else if (viewer->drag == DRAG_TIME && to.x != from.x)
        scrub(viewer, false);
    viewer->needs_drawing |= viewer->drag == DRAG_PICTURE || viewer->drag == DRAG_ROLL;
    return viewer->drag == DRAG_PIN ? move_pin(viewer, error) : WEFT_OK;
}

static WeftStatus react(Viewer *viewer, const SDL_Event *event, WeftError *error) {
    switch (event->type) {
    /* SDL's own record of the modifiers may be ahead of the events that are still queued. */
    case SDL_KEYUP:
        viewer->holds_control = event->key.keysym.mod & KMOD_CTRL;
        break;
    case SDL_KEYDOWN:
        viewer->holds_control = event->key.keysym.mod & KMOD_CTRL;
        if (event->key.repeat && !may_repeat(event->key.keysym.sym))
            break;
        return press(viewer, event->key.keysym, error);
    case SDL_MOUSEMOTION:
        return move_pointer(viewer, event->motion.x, event->motion.y, error);
    case SDL_MOUSEBUTTONDOWN:
        viewer->pointer = window_point(&viewer->window, event->button.x, event->button.y);
        if (viewer->asks_to_quit || viewer->drag)
            break;
        if (event->button.button == SDL_BUTTON_RIGHT)
            return remove_pin(viewer, error);
        if (event->button.button == SDL_BUTTON_LEFT)
            return press_left_button(viewer, error);
        viewer->drag = DRAG_PICTURE;
        break;
    case SDL_MOUSEBUTTONUP:
        let_go(viewer);
        break;
    case SDL_MOUSEWHEEL:
        viewport_zoom(&viewer->viewport, pow(ZOOM_STEP, event->wheel.y), viewer->pointer);
        viewer->needs_drawing = true;
        break;
    case SDL_WINDOWEVENT:
        viewport_resize(&viewer->viewport, window_size(&viewer->window));
        viewer->needs_drawing = true;
        break;
    case SDL_QUIT:
        request_quit(viewer);
        break;
    }
    return WEFT_OK;
}

void handle_event(Viewer *viewer, const SDL_Event *event) {
    WeftError error;
    if (react(viewer, event, &error))
        notify(viewer, WEFT_LOG_ERROR, "%s", error.message);
}
