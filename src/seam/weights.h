/* Computes the initial labels from coverage, and blend weights from labels. */
#ifndef WEFT_SEAM_WEIGHTS_H
#define WEFT_SEAM_WEIGHTS_H

#include "base/pool.h"
#include "seam/distance.h"

typedef struct Weighting {
    const Layout *layout;
    Pool *pool;
    u32 *depths; /* A cell buffer of distances from the layer's border with the other layers. */
    u32 *ramps;  /* A cell buffer of weights before normalisation. Only feathering uses it. */
    u32 *totals; /* Scratch space for each cell of the grid. */
    u8 *scratch; /* Scratch space for each thread. */
    const u16 *labels;
    int feather;
} Weighting;

/* `feather` is how many cells the weights ramp over on each side of a seam, or 0 for hard seams.
 * Call weighting_release even after a failure. */
WeftStatus weighting_init(Weighting *weighting, const Layout *layout, Pool *pool, int feather,
                          WeftError *error);
void weighting_release(Weighting *weighting);

/* Gives each cell of the grid to the layer whose border is farthest from it, of those that are
 * not absent. */
void weighting_initial_labels(Weighting *weighting, u16 *labels);

/* Writes the off-centre cost of each shared cell into a cell buffer. It grows with how much nearer
 * the cell is to its layer's border than to that of the layer which sees it best. The grid must be
 * on a sphere. */
void weighting_off_centre_costs(Weighting *weighting, u16 *costs);

/* Updates a cell buffer of blend weights, which sum to 255 on every covered cell of the grid. Since
 * the last call, labels may have changed only in the rows from `top` up to but excluding
 * `bottom`. */
void weighting_compute(Weighting *weighting, const u16 *labels, int top, int bottom, u8 *weights);

#endif
