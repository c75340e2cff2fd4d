/* The seam finder on its own, for layers that are already warped, at their full size.
 *
 * A seam runs along the edges between pixels, in steps from one pixel corner to the next. The
 * initial seams come from geometry alone: each pixel goes to the layer whose border is farthest
 * from it. docs/seams.md defines the cost of a step. */
#ifndef WEFT_SEAM_H
#define WEFT_SEAM_H

#include <weft/device.h>

#define WEFT_NO_LAYER 0xffff
#define WEFT_NO_STEP 0xffff
#define WEFT_MAX_LAYERS 1024

typedef struct WeftSeams WeftSeams;

typedef enum WeftSeamMode {
    WEFT_SEAM_AUTO = 0,   /* Seams avoid moving subjects, and otherwise stay where they are. */
    WEFT_SEAM_HOLD = 1,   /* Seams are found in the first frame, and then kept. */
    WEFT_SEAM_CENTRE = 2, /* Seams run down the middle of each overlap. */
} WeftSeamMode;

/* The canvas is the whole output picture on which the layers lie. A canvas that wraps and is twice
 * as wide as it is high is treated as a whole sphere. */
typedef struct WeftCanvas {
    size_t size;
    int width, height;
    bool wrap;            /* The right edge continues at the left edge. */
    const int *positions; /* x and y of each layer's top-left pixel, or NULL if all are at 0, 0. */
} WeftCanvas;

/* The caller must still set the width and the height. */
WEFT_API void weft_canvas_defaults(WeftCanvas *canvas, size_t size);

/* Corner (0, 0) is the top left of pixel (0, 0). On a canvas that wraps, x is less than the
 * width. */
typedef struct WeftCorner {
    int x, y;
} WeftCorner;

/* One seam between two layers. The size of this struct is fixed. */
typedef struct WeftSeamLine {
    int layers[2];             /* The layers on its left and right, looking along it. */
    const WeftCorner *corners; /* Neighbouring corners. A closed loop ends where it starts. */
    int count;
    uint64_t cost;
} WeftSeamLine;

/* A corner that the seam between two layers must pass through. The size of this struct is fixed. */
typedef struct WeftSeamPin {
    int layers[2];
    WeftCorner at;
} WeftSeamPin;

typedef struct WeftSeamParams {
    size_t size;
    /* A step's cost averages the mismatch of this many pixels on each side: 1 to 8, and 2 by
     * default. */
    int reach;
    int outside;  /* The mismatch of a pixel outside the overlap: 0 to 8000, and 600 by default. */
    int constant; /* This is added to the cost of each step: 1 to 1000, and 8 by default. */
} WeftSeamParams;

WEFT_API void weft_seam_defaults(WeftSeamParams *params, size_t size);

/* Finds the pixels that each layer covers, which are those with an alpha of at least a half, and
 * computes the cost of each step. The layers may have any format but a Bayer mosaic, and lie in
 * host memory or the device's. The seams keep a reference to the device, but none to the layers. */
WEFT_API WeftStatus weft_seams_create(WeftDevice *device, const WeftCanvas *canvas,
                                      const WeftImage *layers, int count,
                                      const WeftSeamParams *params, WeftSeams **seams,
                                      WeftError *error);

/* NULL is allowed. */
WEFT_API void weft_seams_destroy(WeftSeams *seams);

/* Moves every seam and junction to where it costs least. Seams do not cross. */
WEFT_API WeftStatus weft_seams_refine(WeftSeams *seams, WeftError *error);

/* Replaces all pins. A seam takes the cheapest path through its pin, or through the nearest corner
 * that it can reach. Removing a pin restores the seam. */
WEFT_API WeftStatus weft_seams_set_pins(WeftSeams *seams, const WeftSeamPin *pins, int count,
                                        WeftError *error);

/* Gets seam number `index`, or returns false if there is no such seam. The corners are valid until
 * the seams next change. */
WEFT_API bool weft_seams_line(const WeftSeams *seams, int index, WeftSeamLine *line);

/* Finds the cheapest path between two corners, anywhere in the overlap of two layers that have a
 * seam. Its corners are valid until the next call of this function. Fails with WEFT_ERROR_DATA if
 * there is no path. */
WEFT_API WeftStatus weft_seams_find_path(WeftSeams *seams, int layer, int other, WeftCorner from,
                                         WeftCorner to, WeftSeamLine *line, WeftError *error);

/* For two layers that have a seam, writes the cost of the step to the right from each corner and of
 * the step down, or WEFT_NO_STEP where there is none. Both targets are GRAY16 in host memory, one
 * column and one row larger than the canvas. */
WEFT_API WeftStatus weft_seams_costs(const WeftSeams *seams, int layer, int other,
                                     const WeftImage *right, const WeftImage *down,
                                     WeftError *error);

/* The targets below have the canvas's size, and lie in host memory or the device's. */

/* Writes a GRAY mask that is 255 where the layer covers the pixel. */
WEFT_API WeftStatus weft_seams_coverage(WeftSeams *seams, int layer, const WeftImage *target,
                                        WeftError *error);

/* Writes a GRAY mask that is 255 where the layer covers the pixel but not all of its `neighbours`,
 * which is 4 or 8. */
WEFT_API WeftStatus weft_seams_border(WeftSeams *seams, int layer, int neighbours,
                                      const WeftImage *target, WeftError *error);

/* Writes a GRAY16 label map: the number of the layer that owns each pixel, or WEFT_NO_LAYER. */
WEFT_API WeftStatus weft_seams_labels(WeftSeams *seams, const WeftImage *target, WeftError *error);

/* Writes the layer's blend weights as GRAY. They ramp over `reach` pixels on each side of a seam,
 * within the overlap. The weights of a covered pixel add up to 255. */
WEFT_API WeftStatus weft_seams_feather(WeftSeams *seams, int layer, int reach,
                                       const WeftImage *target, WeftError *error);

/* Copies each pixel from the layer that owns it, and writes zeros where none does. The layers have
 * the sizes given to weft_seams_create and the target's format, which is grey or RGB. */
WEFT_API WeftStatus weft_seams_composite(WeftSeams *seams, const WeftImage *layers,
                                         const WeftImage *target, WeftError *error);

#endif
