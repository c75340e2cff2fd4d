/* Adding, dragging and removing the pins of seams with the pointer. */
#include "viewer.h"

#include <math.h>
#include <string.h>

#define REACH 10.0 /* The pointer grabs what is within this many pixels. */

static int pin_at_pointer(const Viewer *viewer) {
    int nearest = -1;
    double least = REACH;
    for (int index = 0; viewer->frame->request.seams && index < viewer->pins.now.count; index++) {
        Point at;
        if (!locate_pin(viewer, index, &at))
            continue;
        const double distance = hypot(at.x - viewer->pointer.x, at.y - viewer->pointer.y);
        if (distance <= least) {
            least = distance;
            nearest = index;
        }
    }
    return nearest;
}

static double distance_to_line(Point point, const Point ends[2]) {
    const Point along = {ends[1].x - ends[0].x, ends[1].y - ends[0].y};
    const Point off = {point.x - ends[0].x, point.y - ends[0].y};
    const double square = fmax(along.x * along.x + along.y * along.y, 1e-12);
    const double fraction = fmax(0, fmin((off.x * along.x + off.y * along.y) / square, 1));
    return hypot(off.x - fraction * along.x, off.y - fraction * along.y);
}

static const Stroke *stroke_at_pointer(const Viewer *viewer) {
    const Outline *outline = &viewer->frame->outline;
    const Stroke *nearest = NULL;
    double least = REACH;
    for (int index = 0; index < outline->count; index++) {
        Point ends[2];
        if (!locate_stroke(viewer, &outline->strokes[index], ends))
            continue;
        const double distance = distance_to_line(viewer->pointer, ends);
        if (distance <= least) {
            least = distance;
            nearest = &outline->strokes[index];
        }
    }
    return nearest;
}

/* The position is clamped to the picture, so that a pin cannot be dragged out of sight. */
static bool direction_at_pointer(const Viewer *viewer, double direction[3]) {
    const Size size = viewer->viewport.picture;
    Point point;
    if (!viewport_to_picture(&viewer->viewport, viewer->pointer, &point))
        return false;
    point.x = fmax(1e-3, fmin(point.x, size.width - 1e-3));
    point.y = fmax(1e-3, fmin(point.y, size.height - 1e-3));
    return direction_of_point(&viewer->frame->view_in_rig, point, direction);
}

WeftStatus grab_at_pointer(Viewer *viewer, WeftError *error) {
    viewer->drag = DRAG_PICTURE;
    viewer->held_pin = pin_at_pointer(viewer);
    viewer->has_begun_move = viewer->held_pin < 0;
    if (viewer->held_pin < 0) {
        const Stroke *stroke = stroke_at_pointer(viewer);
        WeftPin pin;
        if (!stroke || !direction_at_pointer(viewer, pin.direction))
            return WEFT_OK;
        memcpy(pin.cameras, stroke->cameras, sizeof pin.cameras);
        TRY(pins_add(&viewer->pins, &pin, error));
        viewer->held_pin = viewer->pins.now.count - 1;
    }
    viewer->drag = DRAG_PIN;
    send_request(viewer);
    return WEFT_OK;
}

/* The window is drawn when the seam has followed, so that the two move together. */
WeftStatus move_pin(Viewer *viewer, WeftError *error) {
    double direction[3];
    if (!direction_at_pointer(viewer, direction))
        return WEFT_OK;
    if (!viewer->has_begun_move)
        TRY(pins_begin_move(&viewer->pins, viewer->held_pin, error));
    viewer->has_begun_move = true;
    memcpy(viewer->pins.now.items[viewer->held_pin].direction, direction, sizeof direction);
    send_request(viewer);
    return WEFT_OK;
}

WeftStatus remove_pin(Viewer *viewer, WeftError *error) {
    const int index = pin_at_pointer(viewer);
    if (index < 0)
        return WEFT_OK;
    viewer->drag = DRAG_NOTHING;
    TRY(pins_remove(&viewer->pins, index, error));
    send_request(viewer);
    return WEFT_OK;
}
