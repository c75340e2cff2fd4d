/* Where the layers lie on the grid, and which cells they cover.
 *
 * Seams are found on a grid of cells. For weft/seam.h a cell is one pixel of the canvas; for the
 * stitcher it is a block of several pixels. A "cell buffer" holds one value for each cell of each
 * layer, with the layers one after another. */
#ifndef WEFT_SEAM_LAYOUT_H
#define WEFT_SEAM_LAYOUT_H

#include "kernels/common.h"

#include <weft/seam.h>

enum { SEAM_MAX_LAYERS = WEFT_MAX_LAYERS, SEAM_NO_LAYER = WEFT_NO_LAYER };

/* The grid is a plane, or a part of an equirectangular sphere of sphere_width x sphere_height
 * cells. Its first row is the sphere's row `top`. */
typedef struct SeamGrid {
    int width, height;
    bool wrap;                       /* The right edge continues at the left edge. */
    int sphere_width, sphere_height; /* Both are 0 for a plane. */
    int top;
} SeamGrid;

/* A layer's region of interest (ROI) in the grid, which may be empty. If the grid wraps, x + width
 * may exceed its width. */
typedef struct SeamLayer {
    int x, y, width, height;
    size_t offset; /* The index of its first cell in a cell buffer. Rows are not padded. */
} SeamLayer;

typedef struct Layout {
    SeamGrid grid;
    SeamLayer *layers;
    int count;
    size_t cells; /* The length of a cell buffer. */
    u8 *coverage; /* A cell buffer that is 255 where the layer has a picture, else 0. */
    /* For each cell of the grid, how many layers cover it: 0, 1, or 2 for two or more. */
    u8 *cover_count;
    int widest, tallest;
    bool absent[SEAM_MAX_LAYERS]; /* These layers have no picture in the present frame. */
    /* On a sphere, these are the sine and cosine of each row's latitude, and the cosine of the
     * longitude that each number of columns spans. On a plane they are NULL. */
    double *row_sin, *row_cos, *column_cos;
} Layout;

/* Copies its arguments. Release the layout even after a failure. */
WeftStatus layout_init(Layout *layout, const SeamGrid *grid, const SeamLayer *layers, int count,
                       const u8 *coverage, WeftError *error);
void layout_release(Layout *layout);

static inline size_t grid_cell_count(const SeamGrid *grid) {
    return (size_t)grid->width * (size_t)grid->height;
}

/* Wraps a column that lies less than one width outside the grid, if the grid wraps. */
static inline int grid_column(const SeamGrid *grid, int x) {
    if (!grid->wrap)
        return x;
    return x < 0 ? x + grid->width : x >= grid->width ? x - grid->width : x;
}

/* Finds the shortest range of columns, which may wrap around, that holds every used column. At
 * least one column must be used. */
void grid_column_span(const SeamGrid *grid, const bool *used, int *start, int *width);

/* Returns the index of a cell of the grid, or -1 if it lies outside. */
static inline ptrdiff_t grid_cell(const SeamGrid *grid, int x, int y) {
    x = grid_column(grid, x);
    if (x < 0 || x >= grid->width || y < 0 || y >= grid->height)
        return -1;
    return (ptrdiff_t)y * grid->width + x;
}

/* Returns the index in a cell buffer of the layer's cell at grid coordinates x, y, or -1 if that
 * lies outside the layer's ROI. */
static inline ptrdiff_t layer_cell(const Layout *layout, int layer, int x, int y) {
    const SeamLayer *roi = &layout->layers[layer];
    x = grid_column(&layout->grid, grid_column(&layout->grid, x) - roi->x);
    y -= roi->y;
    if (x < 0 || x >= roi->width || y < 0 || y >= roi->height)
        return -1;
    return (ptrdiff_t)roi->offset + (ptrdiff_t)y * roi->width + x;
}

static inline bool layer_covers(const Layout *layout, int layer, int x, int y) {
    const ptrdiff_t cell = layer_cell(layout, layer, x, y);
    return cell >= 0 && layout->coverage[cell];
}

/* Cells that are consecutive both in a layer and in the grid. A row that wraps around makes two
 * runs. */
typedef struct CellRun {
    size_t cell, grid_index; /* The first cell's index in a cell buffer, and in the grid. */
    int x, y, length;        /* These are in grid coordinates. */
    int next;
} CellRun;

/* Iterates over a layer's runs: `for (CellRun run = {0}; layer_next_run(layout, layer, &run);)` */
bool layer_next_run(const Layout *layout, int layer, CellRun *run);

#endif
