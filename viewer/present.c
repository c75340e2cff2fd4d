/* What the window and its title show. */
#include "viewer.h"

#include "hints.h"

#include <SDL_opengl.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NOTICE_SECONDS 4.0

void notify(Viewer *viewer, WeftLogLevel level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(viewer->notice, sizeof viewer->notice, format, arguments);
    va_end(arguments);
    log_message(level, "%s", viewer->notice);
    hints_add(viewer->notice, sizeof viewer->notice);
    viewer->notice_end = seconds_now() + NOTICE_SECONDS;
    viewer->needs_drawing = true;
}

bool locate_pin(const Viewer *viewer, int index, Point *in_window) {
    Point point;
    return point_of_direction(&viewer->frame->view_in_rig, viewer->pins.now.items[index].direction,
                              &point) &&
           viewport_to_window(&viewer->viewport, point, in_window);
}

bool locate_stroke(const Viewer *viewer, const Stroke *stroke, Point in_window[2]) {
    return viewport_to_window(&viewer->viewport, stroke->ends[0], &in_window[0]) &&
           viewport_to_window(&viewer->viewport, stroke->ends[1], &in_window[1]);
}

static void draw_seams(const Viewer *viewer) {
    const Outline *outline = &viewer->frame->outline;
    glColor3ub(255, 0, 0);
    glLineWidth(2);
    glBegin(GL_LINES);
    for (int index = 0; index < outline->count; index++) {
        Point ends[2];
        if (!locate_stroke(viewer, &outline->strokes[index], ends))
            continue;
        glVertex2d(ends[0].x, ends[0].y);
        glVertex2d(ends[1].x, ends[1].y);
    }
    glEnd();
}

static void draw_ring(Point centre, double inner, double outer) {
    enum { SIDES = 24 };
    glBegin(GL_TRIANGLE_STRIP);
    for (int side = 0; side <= SIDES; side++) {
        const double x = cos(2 * M_PI * side / SIDES), y = sin(2 * M_PI * side / SIDES);
        glVertex2d(centre.x + inner * x, centre.y + inner * y);
        glVertex2d(centre.x + outer * x, centre.y + outer * y);
    }
    glEnd();
}

static void draw_pins(const Viewer *viewer) {
    for (int index = 0; index < viewer->pins.now.count; index++) {
        Point centre;
        if (!locate_pin(viewer, index, &centre))
            continue;
        glColor3ub(0, 0, 0);
        draw_ring(centre, 5, 10);
        glColor3ub(255, 255, 0);
        draw_ring(centre, 6, 9);
    }
}

WeftStatus draw_scene(Viewer *viewer, WeftError *error) {
    const Frame *frame = viewer->frame;
    window_begin(viewer->viewport.window);
    if (frame->request.stage != STAGE_COST)
        TRY(tiles_draw(&viewer->picture_tiles, viewer->device, &frame->picture,
                       frame->picture_version, &viewer->viewport, error));
    if (frame->overlay_version)
        TRY(tiles_draw(&viewer->overlay_tiles, viewer->device, &frame->overlay,
                       frame->overlay_version, &viewer->viewport, error));
    if (frame->request.seams) {
        draw_pins(viewer);
        draw_seams(viewer);
    }
    return WEFT_OK;
}

static void draw_guides(Size window) {
    glColor3ub(0, 255, 255);
    for (int quarter = 1; quarter < 4; quarter++)
        glRecti(quarter * window.width / 4, 0, quarter * window.width / 4 + 1, window.height);
    glRecti(0, window.height / 2, window.width, window.height / 2 + 1);
}

typedef struct Text {
    char letters[4096];
} Text;

__attribute__((format(printf, 2, 3))) static void append(Text *text, const char *format, ...) {
    const size_t length = strlen(text->letters);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->letters + length, sizeof text->letters - length, format, arguments);
    va_end(arguments);
}

static void describe_time(const Viewer *viewer, Text *title) {
    const Frame *frame = viewer->frame;
    const long long hundredths = llround(100 * (double)frame->index * viewer->info->period);
    append(title, " | frame %lld at %lld:%02lld.%02lld, %s", (long long)frame->index,
           hundredths / 6000, hundredths / 100 % 60, hundredths % 100,
           frame->at_end                 ? "the end"
           : frame->goal != frame->index ? "steadying on the way"
           : frame->request.playing      ? "playing"
                                         : "paused");
}

static void describe_look(const Viewer *viewer, Text *title) {
    const WeftKeyFrame look = viewport_look(&viewer->viewport);
    const double *level = viewer->viewport.level;
    append(title, " | yaw %ld, pitch %ld, roll %g, hfov %ld", lround(look.yaw), lround(look.pitch),
           round(10 * look.roll) / 10 + 0.0, lround(look.hfov));
    if (level[1] || level[2])
        append(title, ", level %.1f,%.1f", level[1], level[2]);
}

static void describe_path(const Viewer *viewer, Text *title) {
    const KeyFrames *keys = &viewer->keys;
    const int key = key_frames_find(keys, viewer->frame->index, 0);
    if (key >= 0)
        append(title, " | key frame %d of %d", key + 1, keys->count);
    else
        append(title, " | %d key frame%s", keys->count, keys->count == 1 ? "" : "s");
    append(title, "%s%s", viewer->follows_path ? ", followed" : "",
           keys->is_unsaved ? ", unsaved" : "");
}

static void set_title(const Viewer *viewer) {
    static const char *const stages[] = {"colour", "grey", "blurred", "edges", "edges without blur",
                                         "areas",  "cost"};
    const Frame *frame = viewer->frame;
    const Viewport *viewport = &viewer->viewport;
    const char *name = viewer->info->name, *slash = strrchr(name, '/');
    const int pins = viewer->pins.now.count;
    Text title = {0};
    append(&title, "%.300s | %s", slash && slash[1] ? slash + 1 : name,
           stages[frame->request.stage]);
    if (frame->request.camera != ALL_CAMERAS)
        append(&title, ", camera %d", frame->request.camera);
    if (frame->request.seams)
        append(&title, ", seams");
    if (frame->request.flow)
        append(&title, ", flow");
    if (viewport->in_perspective)
        describe_look(viewer, &title);
    append(&title, " | %.0f%%", 100 * viewport_scale(viewport));
    if (!viewer->info->still)
        describe_time(viewer, &title);
    if (viewer->keys.count)
        describe_path(viewer, &title);
    if (pins || !pins_are_saved(&viewer->pins))
        append(&title, " | %d pin%s%s", pins, pins == 1 ? "" : "s",
               pins_are_saved(&viewer->pins) ? "" : ", unsaved");
    append(&title, " | %s, %.1f ms a frame", viewer->device_name, 1e3 * frame->seconds);
    if (viewer->asks_to_quit)
        append(&title, " | save %s?", unsaved_edits(viewer));
    else
        append(&title, " | H for help");
    SDL_SetWindowTitle(viewer->window.handle, title.letters);
}

void present(Viewer *viewer) {
    WeftError error;
    if (draw_scene(viewer, &error))
        notify(viewer, WEFT_LOG_ERROR, "%s", error.message);
    Text top = {0}, bottom = {0};
    if (viewer->shows_help)
        append(&top, "%s%s%s", common_keys,
               viewer->viewport.can_turn || viewer->info->rig ? look_keys : "",
               viewer->info->rig ? rig_keys : "");
    if (*viewer->notice)
        append(&bottom, "%s\n", viewer->notice);
    if (viewer->asks_to_quit)
        append(&bottom, "Save %s?\nY saves and quits, N only quits, Escape goes back.",
               unsaved_edits(viewer));
    const Size window = viewer->viewport.window;
    if (viewer->shows_guides)
        draw_guides(window);
    timeline_draw(viewer);
    if (*top.letters)
        window_write(window, 0, top.letters, true);
    if (*bottom.letters)
        window_write(window, timeline_height(viewer), bottom.letters, false);
    SDL_GL_SwapWindow(viewer->window.handle);
    set_title(viewer);
    viewer->needs_drawing = false;
}
