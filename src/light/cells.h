/* Maps with a value for each square cell of a picture. */
#ifndef WEFT_LIGHT_CELLS_H
#define WEFT_LIGHT_CELLS_H

#include "light/rows.h"

typedef struct Cells {
    int shift; /* A cell's side is 1 << shift pixels. */
    int columns, rows;
} Cells;

Cells cells_of(const WeftImage *image);

static inline size_t cells_count(const Cells *cells) {
    return (size_t)cells->columns * cells->rows;
}

/* These replace each value by the largest, the least or the mean of the 3x3 around it. `spare` is a
 * map to work in. */
void cells_dilate(const Cells *cells, float *map, float *spare);
void cells_erode(const Cells *cells, float *map, float *spare);
void cells_blur(const Cells *cells, float *map, float *spare);

/* Lists a cell's neighbours along the axes, and returns their number. */
int cells_beside(const Cells *cells, int cell, int neighbours[4]);

/* Interpolates a map at each pixel of a span. */
void cells_sample(const Cells *cells, const float *map, const RowSpan *span, float *values);

#endif
