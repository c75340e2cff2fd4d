/* Views: which direction each pixel of a panorama shows.
 *
 * The canvas is the whole projected picture, and the window is the part of it that is output.
 * Integer coordinates are pixel centres, and (0, 0) is the top-left pixel. In a direction, x is
 * right, y is down and z is ahead. Directions that are returned have length 1, and those that are
 * passed in may have any length but 0. Angles are in degrees. */
#ifndef WEFT_VIEW_H
#define WEFT_VIEW_H

#include <weft/image.h>

/* The longest side of a canvas. The sides of the window, which is what gets stitched, go up to
 * WEFT_MAX_SIDE. It may have more than WEFT_MAX_PIXELS if it is never held whole. */
#define WEFT_MAX_CANVAS_SIDE (1 << 24)

/* `right` and `bottom` are the first column and row outside. The size of this struct is fixed. */
typedef struct WeftRect {
    int left, top, right, bottom;
} WeftRect;

typedef enum WeftProjection {
    WEFT_PROJECTION_EQUIRECT = 0,
    WEFT_PROJECTION_RECTILINEAR = 1,
    WEFT_PROJECTION_CYLINDRICAL = 2,
    WEFT_PROJECTION_STEREOGRAPHIC = 3,
    WEFT_PROJECTION_FISHEYE = 4, /* equidistant */
    /* FFmpeg v360's c3x2. The top row has the right, left and up faces, and the bottom row has the
     * down, front and back faces. */
    WEFT_PROJECTION_CUBEMAP = 5,
    WEFT_PROJECTION_EAC = 6, /* FFmpeg v360's and YouTube's equi-angular cube map */
    WEFT_PROJECTION_MERCATOR = 7,
    WEFT_PROJECTION_ORTHOGRAPHIC = 8,
    WEFT_PROJECTION_EQUISOLID = 9,
    WEFT_PROJECTION_THOBY = 10,
    /* A bird's-eye view of the rig's ground, centred below its origin, with z pointing up the
     * picture. Its directions are those of a camera that looks down from above the origin, at half
     * the canvas's longer side from the ground. Pitch and roll tilt that camera. */
    WEFT_PROJECTION_GROUND = 11,
    /* Verticals, and lines through the centre, stay straight in a very wide view. */
    WEFT_PROJECTION_PANINI = 12,
} WeftProjection;

typedef struct WeftView {
    size_t size;
    WeftProjection projection;
    int width, height; /* The size of the canvas, whose centre is the viewing direction. */
    WeftRect window;   /* The part of the canvas that is output. All zeros means all of it. */
    /* The horizontal field of view of the canvas. It has no effect on a cube or on the ground. */
    double hfov;
    /* Positive angles turn right, turn up and roll clockwise, as for a camera. */
    double yaw, pitch, roll;
    /* The vertical scale over the horizontal one, which is 1 for square pixels. */
    double stretch;
    double extent; /* How many metres of ground the canvas is wide. It is 10 by default. */
    /* Panini's parameter d. It is 1 by default; 0 is rectilinear, and more squeezes the sides. */
    double compression;
} WeftView;

/* The default view is the whole sphere, equirectangular, at 4096x2048. */
WEFT_API void weft_view_defaults(WeftView *view, size_t size);

/* Returns a name such as "equirect" or "eac", or NULL for an unknown value. Projections are
 * numbered without gaps. */
WEFT_API const char *weft_projection_name(WeftProjection projection);

/* Validates a view, and says in the error what is wrong with it. */
WEFT_API WeftStatus weft_view_check(const WeftView *view, WeftError *error);

/* Returns the window with its default resolved. The output is right - left pixels wide, and bottom
 * - top high. */
WEFT_API WeftRect weft_view_window(const WeftView *view);

/* Changes the projection, and chooses a field of view and a canvas that show the same part of the
 * scene at about the same resolution, as far as the new projection sensibly can. The window is
 * reset. If the view already has this projection, nothing changes. */
WEFT_API WeftStatus weft_view_set_projection(WeftView *view, WeftProjection projection,
                                             WeftError *error);

/* If `height` is 0, this scales the canvas and the window so that the output is `width` wide.
 * Otherwise it gives the canvas that size and resets the window; an equirectangular canvas that
 * would extend past the poles is stretched to end at them. The horizontal field of view does not
 * change. */
WEFT_API WeftStatus weft_view_resize(WeftView *view, int width, int height, WeftError *error);

/* These convert between a position in the window and a direction. They return false outside the
 * projection's range, or if the view is not valid. A position may lie outside the window. */
WEFT_API bool weft_view_to_direction(const WeftView *view, double x, double y, double direction[3]);
WEFT_API bool weft_view_from_direction(const WeftView *view, const double direction[3], double *x,
                                       double *y);

#endif
