/* Where layers lie on a canvas, and which cells they cover. */
#ifndef WEFT_SEAM_LAYOUT_H
#define WEFT_SEAM_LAYOUT_H

#include "kernels/common.h"

#include <weft/seam.h>

enum { SEAM_MAX_LAYERS = WEFT_MAX_LAYERS, SEAM_NO_LAYER = WEFT_NO_LAYER };

/* A plane, or a window of an equirectangular sphere of sphere_width x sphere_height cells whose
 * first row is the sphere's row `top`. */
typedef struct SeamCanvas {
    int width, height;
    bool wrap;                       /* the left and right edges join */
    int sphere_width, sphere_height; /* 0 for a plane */
    int top;
} SeamCanvas;

/* A window inside the canvas; if that wraps, x + width may pass the join. It may be empty. */
typedef struct SeamLayer {
    int x, y, width, height;
    size_t offset; /* of its first cell in every buffer of cells; rows are tight */
} SeamLayer;

typedef struct Layout {
    SeamCanvas canvas;
    SeamLayer *layers;
    int count;
    size_t cells; /* in a buffer that holds all layers */
    u8 *coverage; /* 0 or 255 for each of those */
    u8 *crowd;    /* for each cell of the canvas, how many layers cover it: 0, 1, or 2 for more */
    int widest, tallest;
    /* On a sphere: of each row's latitude, and of each number of columns as an angle. */
    double *row_sin, *row_cos, *column_cos;
} Layout;

/* Copies what it is given. Release the layout even after a failure. */
WeftStatus layout_init(Layout *layout, const SeamCanvas *canvas, const SeamLayer *layers, int count,
                       const u8 *coverage, WeftError *error);
void layout_release(Layout *layout);

static inline size_t canvas_cells(const SeamCanvas *canvas) {
    return (size_t)canvas->width * (size_t)canvas->height;
}

/* Brings a column that is less than a turn outside a wrapping canvas back into it. */
static inline int canvas_column(const SeamCanvas *canvas, int x) {
    if (!canvas->wrap)
        return x;
    return x < 0 ? x + canvas->width : x >= canvas->width ? x - canvas->width : x;
}

/* The least run of columns, across the join if need be, that holds all those used. One is. */
void canvas_span(const SeamCanvas *canvas, const bool *used, int *start, int *width);

/* The index of a cell of the canvas, or -1 outside it. */
static inline ptrdiff_t canvas_cell(const SeamCanvas *canvas, int x, int y) {
    x = canvas_column(canvas, x);
    if (x < 0 || x >= canvas->width || y < 0 || y >= canvas->height)
        return -1;
    return (ptrdiff_t)y * canvas->width + x;
}

/* The index in buffers of cells of a layer's cell at a place on the canvas, or -1 outside it. */
static inline ptrdiff_t layer_cell(const Layout *layout, int layer, int x, int y) {
    const SeamLayer *window = &layout->layers[layer];
    x = canvas_column(&layout->canvas, canvas_column(&layout->canvas, x) - window->x);
    y -= window->y;
    if (x < 0 || x >= window->width || y < 0 || y >= window->height)
        return -1;
    return (ptrdiff_t)window->offset + (ptrdiff_t)y * window->width + x;
}

static inline bool layer_covers(const Layout *layout, int layer, int x, int y) {
    const ptrdiff_t cell = layer_cell(layout, layer, x, y);
    return cell >= 0 && layout->coverage[cell];
}

/* A run of a layer's cells that is also a run on the canvas. A row is two if it passes the join. */
typedef struct Run {
    size_t cell, spot; /* its first index in buffers of cells, and on the canvas */
    int x, y, length;  /* on the canvas */
    int next;
} Run;

/*     for (Run run = {0}; layer_next_run(layout, layer, &run);) */
bool layer_next_run(const Layout *layout, int layer, Run *run);

#endif
