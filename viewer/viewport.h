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
    WeftView view; /* of the picture, but with its own centre ahead */
    double pixels_per_radian;
    double zoom;  /* 1 fits a flat picture, and is 90 degrees along the window in perspective */
    Point centre; /* of the window, in a flat picture */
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

/* Pixels of the window for one of the picture's rows, at the window's centre. */
double viewport_scale(const Viewport *viewport);

/* In perspective: the distance of the window from the eye, and its right, down and ahead. */
double viewport_focal_length(const Viewport *viewport);
void viewport_axes(const Viewport *viewport, double axes[3][3]);

/* False where there is no answer. Neither the picture's edges nor the window's are a limit. */
bool viewport_to_window(const Viewport *viewport, Point in_picture, Point *in_window);
bool viewport_to_picture(const Viewport *viewport, Point in_window, Point *in_picture);

bool direction_of_point(const WeftView *view, Point point, double direction[3]);
bool point_of_direction(const WeftView *view, const double direction[3], Point *point);

static inline double dot(const double one[3], const double other[3]) {
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2];
}

#endif
