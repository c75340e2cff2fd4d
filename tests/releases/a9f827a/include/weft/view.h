/* Views: which direction each pixel of a panorama shows.
 *
 * Whole coordinates are pixel centres, and (0, 0) is the top-left pixel. A direction is x right,
 * y down, z ahead; those returned have length 1, and those passed in may have any length but 0.
 * Angles are degrees. */
#ifndef WEFT_VIEW_H
#define WEFT_VIEW_H

#include <weft/image.h>

/* Of a canvas. The window, which is what gets stitched, has the limits of an image. */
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
    WEFT_PROJECTION_CUBEMAP = 5, /* FFmpeg v360's c3x2: right, left, up above down, front, back */
    WEFT_PROJECTION_EAC = 6,     /* FFmpeg v360's and YouTube's equi-angular cube map */
    WEFT_PROJECTION_MERCATOR = 7,
    WEFT_PROJECTION_ORTHOGRAPHIC = 8,
    WEFT_PROJECTION_EQUISOLID = 9,
    WEFT_PROJECTION_THOBY = 10,
} WeftProjection;

typedef struct WeftView {
    size_t size;
    WeftProjection projection;
    int width, height;       /* of the canvas, whose centre is the direction looked in */
    WeftRect window;         /* the part of the canvas that is output; all zeros means all of it */
    double hfov;             /* across the canvas; it has no effect on a cube */
    double yaw, pitch, roll; /* look right, look up, lean clockwise, as a camera does */
    double stretch;          /* the vertical scale over the horizontal one; 1 for square pixels */
} WeftView;

/* The whole sphere, equirectangular, 4096x2048. */
WEFT_API void weft_view_defaults(WeftView *view, size_t size);

/* "equirect", "eac" and so on; NULL if there is none. Projections are numbered without gaps. */
WEFT_API const char *weft_projection_name(WeftProjection projection);

/* Says what is wrong with a view, if anything. */
WEFT_API WeftStatus weft_view_check(const WeftView *view, WeftError *error);

/* The window with its default spelled out: the output is right - left by bottom - top. */
WEFT_API WeftRect weft_view_window(const WeftView *view);

/* Changes the projection, and chooses a field of view and a canvas that show what the view showed,
 * as far as the projection sensibly can, in about as much detail. The window is dropped. The
 * projection that the view already has changes nothing. */
WEFT_API WeftStatus weft_view_set_projection(WeftView *view, WeftProjection projection,
                                             WeftError *error);

/* With a height of 0, scales the canvas and the window so that the output is `width` wide. With a
 * height, makes the canvas that size and drops the window; an equirectangular canvas that would
 * reach past the poles is stretched to end at them. The horizontal field of view stays. */
WEFT_API WeftStatus weft_view_resize(WeftView *view, int width, int height, WeftError *error);

/* Between a position in the window and a direction. False where the projection has no answer, or
 * if the view is not valid; the window's edges are no limit. */
WEFT_API bool weft_view_to_direction(const WeftView *view, double x, double y, double direction[3]);
WEFT_API bool weft_view_from_direction(const WeftView *view, const double direction[3], double *x,
                                       double *y);

#endif
