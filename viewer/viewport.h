/* How a picture lies in the window: flat, or in perspective from the sphere's centre.
 *
 * Positions in both are in pixels from the top-left corner, so a pixel's centre is at a half. */
#ifndef WEFT_VIEWER_VIEWPORT_H
#define WEFT_VIEWER_VIEWPORT_H

#include "footage.h"

#include <math.h>
#include <weft/path.h>

typedef struct Point {
    double x, y;
} Point;

typedef struct Viewport {
    Size picture, window;
    double pixel_aspect;
    bool can_turn, in_perspective, is_posed;
    WeftView view; /* the picture's */
    double pixels_per_radian;
    /* At 1, a flat picture fits the window, and a perspective spans 90 degrees of it. */
    double zoom;
    Point centre; /* The point of a flat picture that is at the window's centre. */
    /* These are in radians, in the world of `level`. The picture has `picture_level`. */
    double yaw, pitch, roll;
    double level[3], picture_level[3];
    double axes[3]
               [3]; /* right, down and ahead in the window, as directions of the picture's view */
} Viewport;

void viewport_init(Viewport *viewport, const FootageInfo *info, bool flat);
void viewport_reset(Viewport *viewport);
void viewport_resize(Viewport *viewport, Size window);
void viewport_toggle_perspective(Viewport *viewport);

/* The picture follows a pointer that has moved by this much. */
void viewport_drag(Viewport *viewport, Point moved);

/* The camera leans clockwise by so many radians more. */
void viewport_roll(Viewport *viewport, double angle);

/* A look is the angles and the field of view of the perspective, with no time. */
WeftKeyFrame viewport_look(const Viewport *viewport);
void viewport_set_look(Viewport *viewport, WeftKeyFrame look);

/* The window goes on showing the same. */
void viewport_set_level(Viewport *viewport, const double level[3]);

/* What is at `fixed` in the window stays there. */
void viewport_zoom(Viewport *viewport, double factor, Point fixed);

/* Returns the height of one of the picture's rows in the window's pixels, at the window's
 * centre. */
double viewport_scale(const Viewport *viewport);

/* In perspective, this is the focal length in the window's pixels. */
double viewport_focal_length(const Viewport *viewport);

/* These return false if the point has no counterpart. Points may lie outside the picture and the
 * window. */
bool viewport_to_window(const Viewport *viewport, Point in_picture, Point *in_window);
bool viewport_to_picture(const Viewport *viewport, Point in_window, Point *in_picture);

bool direction_of_point(const WeftView *view, Point point, double direction[3]);
bool point_of_direction(const WeftView *view, const double direction[3], Point *point);

static inline double dot(const double one[3], const double other[3]) {
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2];
}

static inline bool is_same_level(const double one[3], const double other[3]) {
    return one[0] == other[0] && one[1] == other[1] && one[2] == other[2];
}

/* Degrees are saved to three places, which is a twentieth of a pixel of a 16K sphere. */
static inline double rounded_angle(double degrees) {
    return round(degrees * 1e3) / 1e3 + 0.0;
}

static inline WeftKeyFrame rounded_look(WeftKeyFrame look) {
    return (WeftKeyFrame){look.time, rounded_angle(look.yaw), rounded_angle(look.pitch),
                          rounded_angle(look.roll), rounded_angle(look.hfov)};
}

#endif
