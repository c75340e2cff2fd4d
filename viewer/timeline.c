/* The bar at the foot of the window, which shows the position in a video and its key frames. */
#include "viewer.h"

#include <SDL_opengl.h>
#include <math.h>

/* These are in units of the text's pixels. */
enum { HEIGHT = 16, MARGIN = 8, KEY_RADIUS = 4 };

/* In a lower window, the bar would hide too much of the picture. */
enum { LEAST_WINDOW_HEIGHT = 10 * HEIGHT };

static int unit_of(const Viewer *viewer) {
    return window_text_scale(viewer->viewport.window);
}

int timeline_height(const Viewer *viewer) {
    const FootageInfo *info = viewer->info;
    const bool is_shown = !viewer->hides_timeline && !info->still && info->seekable &&
                          info->frame_count > 1 &&
                          viewer->viewport.window.height >= LEAST_WINDOW_HEIGHT;
    return is_shown ? HEIGHT * unit_of(viewer) : 0;
}

static double column_of(const Viewer *viewer, int64_t frame) {
    const double margin = MARGIN * unit_of(viewer);
    const double fraction = (double)frame / (double)(viewer->info->frame_count - 1);
    return margin + fmax(0, fmin(fraction, 1)) * (viewer->viewport.window.width - 2 * margin);
}

int64_t timeline_frame_at(const Viewer *viewer, double x, bool snaps) {
    const int64_t last = viewer->info->frame_count - 1;
    const double start = column_of(viewer, 0), length = fmax(column_of(viewer, last) - start, 1);
    int64_t frame = llround(fmax(0, fmin((x - start) / length, 1)) * (double)last);
    double least = KEY_RADIUS * unit_of(viewer);
    for (int key = 0; snaps && key < viewer->keys.count; key++) {
        const int64_t index = key_frames_index(&viewer->keys, key);
        const double distance = fabs(column_of(viewer, index) - x);
        if (distance <= least) {
            least = distance;
            frame = index;
        }
    }
    return frame;
}

static void draw_diamond(double x, double y, double radius) {
    glBegin(GL_QUADS);
    glVertex2d(x - radius, y);
    glVertex2d(x, y - radius);
    glVertex2d(x + radius, y);
    glVertex2d(x, y + radius);
    glEnd();
}

void timeline_draw(const Viewer *viewer) {
    const int height = timeline_height(viewer), unit = unit_of(viewer);
    if (!height)
        return;
    const Size window = viewer->viewport.window;
    const double middle = window.height - height / 2.0;
    const double now = round(column_of(viewer, viewer->frame->index));
    glColor3ub(16, 16, 16);
    glRecti(0, window.height - height, window.width, window.height);
    glColor3ub(96, 96, 96);
    glRectd(now, middle - unit, column_of(viewer, INT32_MAX), middle + unit);
    glColor3ub(240, 240, 240);
    glRectd(column_of(viewer, 0), middle - unit, now, middle + unit);
    glRectd(now - unit, middle - 7 * unit, now + unit, middle + 7 * unit);
    glColor3ub(255, 160, 0);
    for (int key = 0; key < viewer->keys.count; key++)
        draw_diamond(column_of(viewer, key_frames_index(&viewer->keys, key)), middle,
                     KEY_RADIUS * unit);
}
