/* How a picture lies in the window: flat, or in perspective from the sphere's centre.
 *
 * Positions in both are in pixels from the top-left corner, so a pixel's centre is at a half. */
#ifndef WEFT_VIEWER_VIEWPORT_H
#define WEFT_VIEWER_VIEWPORT_H

#include "footage.h"

typedef struct Point {
    double x, y;
} Point;

typedef struct Viewport {
    Size picture, window;
    double pixel_aspect;
    bool can_turn, in_perspective;
    WeftView view; /* The picture's view, turned so that its centre is ahead. */
    double pixels_per_radian;
    /* At 1, a flat picture fits the window, and a perspective spans 90 degrees of it. */
    double zoom;
    Point centre;      /* The point of a flat picture that is at the window's centre. */
    double yaw, pitch; /* radians */
} Viewport;

void viewport_init(Viewport *viewport, const FootageInfo *info, bool flat);
void viewport_reset(Viewport *viewport);
void viewport_resize(Viewport *viewport, Size window);
void viewport_toggle_perspective(Viewport *viewport);

/* The picture follows a pointer that has moved by this much. */
void viewport_drag(Viewport *viewport, Point moved);

/* What is at `fixed` in the window stays there. */
void viewport_zoom(Viewport *viewport, double factor, Point fixed);

/* Returns the height of one of the picture's rows in the window's pixels, at the window's
 * centre. */
double viewport_scale(const Viewport *viewport);

/* These apply in perspective. They give the focal length in the window's pixels, and the directions
 * that are right, down and ahead in the window. */
double viewport_focal_length(const Viewport *viewport);
void viewport_axes(const Viewport *viewport, double axes[3][3]);

/* These return false if the point has no counterpart. Points may lie outside the picture and the
 * window. */
bool viewport_to_window(const Viewport *viewport, Point in_picture, Point *in_window);
bool viewport_to_picture(const Viewport *viewport, Point in_window, Point *in_picture);

bool direction_of_point(const WeftView *view, Point point, double direction[3]);
bool point_of_direction(const WeftView *view, const double direction[3], Point *point);

static inline double dot(const double one[3], const double other[3]) {
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2];
}

#endif
