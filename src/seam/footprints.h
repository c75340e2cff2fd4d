/* Which cells of the grid each layer covers, in ROIs that fit them. */
#ifndef WEFT_SEAM_FOOTPRINTS_H
#define WEFT_SEAM_FOOTPRINTS_H

#include "ops/arena.h"
#include "seam/layout.h"

enum { COVERED_COLUMNS = 32 };

/* Bit n says whether the layer covers column left + n of a row. */
typedef struct CoveredCells {
    int layer, left;
    u32 bits;
} CoveredCells;

/* Start from zeros, and release it even after a failure. */
typedef struct Footprints {
    SeamLayer *layers;
    u8 *cells; /* a cell buffer that is 255 where the layer is seen */
} Footprints;

/* Lays out `count` layers. `rows` has a vector of CoveredCells for each row of the grid. */
WeftStatus footprints_lay_out(Footprints *footprints, const SeamGrid *grid, int count,
                              const ByteVector *rows, WeftError *error);
void footprints_release(Footprints *footprints);

/* Frees such rows, which may be NULL. */
void covered_rows_free(ByteVector *rows, const SeamGrid *grid);

#endif
