/* The seam finder alone, on layers that are already warped, at their full size.
 *
 * A seam runs along the corners of pixels. The seams start where geometry puts them: each pixel
 * goes to the layer that it lies deepest in. docs/seams.md gives the arithmetic. */
#ifndef WEFT_SEAM_H
#define WEFT_SEAM_H

#include <weft/device.h>

#define WEFT_NO_LAYER 0xffff
#define WEFT_NO_STEP 0xffff
#define WEFT_MAX_LAYERS 1024

typedef struct WeftSeams WeftSeams;

typedef enum WeftSeamMode {
    WEFT_SEAM_AUTO = 0,   /* go round subjects, and otherwise hold still */
    WEFT_SEAM_HOLD = 1,   /* found in the first frame, then kept */
    WEFT_SEAM_CENTRE = 2, /* by geometry alone */
} WeftSeamMode;

/* Where layers lie. One that wraps and is twice as wide as high is taken for a whole sphere. */
typedef struct WeftCanvas {
    size_t size;
    int width, height;
    bool wrap;            /* the left and right edges join */
    const int *positions; /* x and y of each layer's top-left pixel; NULL if all are 0, 0 */
} WeftCanvas;

/* The width and height are left to set. */
WEFT_API void weft_canvas_defaults(WeftCanvas *canvas, size_t size);

/* Corner (0, 0) is the top left of pixel (0, 0). Where a canvas wraps, x is below its width. */
typedef struct WeftCorner {
    int x, y;
} WeftCorner;

/* The size of this struct is fixed. */
typedef struct WeftSeamLine {
    int layers[2];             /* to the left and to the right, going along it */
    const WeftCorner *corners; /* each a step from the last; a closed loop ends where it starts */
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
    int reach;    /* a step looks at this many pixels to each side, 1 to 8; 2 by default */
    int outside;  /* the mismatch of a pixel outside the overlap, 0 to 8000; 600 by default */
    int constant; /* added to each step, 1 to 1000; 8 by default */
} WeftSeamParams;

WEFT_API void weft_seam_defaults(WeftSeamParams *params, size_t size);

/* Measures coverage, which is alpha of a half or more, and the cost of each step. Layers have any
 * format but a mosaic, in host memory or the device's. Only the device is kept, and must
 * outlive the seams. */
WEFT_API WeftStatus weft_seams_create(WeftDevice *device, const WeftCanvas *canvas,
                                      const WeftImage *layers, int count,
                                      const WeftSeamParams *params, WeftSeams **seams,
                                      WeftError *error);

/* NULL is fine. */
WEFT_API void weft_seams_destroy(WeftSeams *seams);

/* Moves every seam and junction to where it costs least. Seams do not cross. */
WEFT_API WeftStatus weft_seams_refine(WeftSeams *seams, WeftError *error);

/* Replaces all pins. A seam takes the cheapest way through its pin, or through the nearest corner
 * that it can reach; without the pin it is as it was. */
WEFT_API WeftStatus weft_seams_set_pins(WeftSeams *seams, const WeftSeamPin *pins, int count,
                                        WeftError *error);

/* False past the last. The corners are valid until the seams next change. */
WEFT_API bool weft_seams_line(const WeftSeams *seams, int index, WeftSeamLine *line);

/* The cheapest path between two corners, anywhere in the overlap of two layers that have a seam.
 * Its corners are valid until the next such call. Fails with WEFT_ERROR_DATA if there is none. */
WEFT_API WeftStatus weft_seams_find_path(WeftSeams *seams, int layer, int other, WeftCorner from,
                                         WeftCorner to, WeftSeamLine *line, WeftError *error);

/* The costs for two such layers, of the step from each corner to the right and of the one down, or
 * WEFT_NO_STEP. Both targets are GRAY16 on the host, a column and a row larger than the canvas. */
WEFT_API WeftStatus weft_seams_costs(const WeftSeams *seams, int layer, int other,
                                     const WeftImage *right, const WeftImage *down,
                                     WeftError *error);

/* The targets below have the canvas's size, and lie in host memory or the device's. */

/* GRAY: 255 where the layer has the pixel. */
WEFT_API WeftStatus weft_seams_coverage(WeftSeams *seams, int layer, const WeftImage *target,
                                        WeftError *error);

/* GRAY: 255 where it has the pixel but lacks one of its `neighbours`, 4 or 8. */
WEFT_API WeftStatus weft_seams_border(WeftSeams *seams, int layer, int neighbours,
                                      const WeftImage *target, WeftError *error);

/* GRAY16: each pixel's owner, or WEFT_NO_LAYER. */
WEFT_API WeftStatus weft_seams_labels(WeftSeams *seams, const WeftImage *target, WeftError *error);

/* GRAY: the layer's share, which ramps over `reach` pixels to each side of a seam, inside the
 * overlap. The shares of a covered pixel add up to 255. */
WEFT_API WeftStatus weft_seams_feather(WeftSeams *seams, int layer, int reach,
                                       const WeftImage *target, WeftError *error);

/* Each pixel from its owner, and zeros where there is none. The layers have their first sizes, and
 * the target's format, which is grey or RGB. */
WEFT_API WeftStatus weft_seams_composite(WeftSeams *seams, const WeftImage *layers,
                                         const WeftImage *target, WeftError *error);

#endif
