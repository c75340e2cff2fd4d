/* From coverage to labels by geometry, and from labels to each layer's share of each cell. */
#ifndef WEFT_SEAM_SHARES_H
#define WEFT_SEAM_SHARES_H

#include "base/pool.h"
#include "seam/distance.h"

typedef struct Sharing {
    const Layout *layout;
    Pool *pool;
    u32 *depths; /* each layer cell's distance from where another layer must take over */
    u32 *ramps;  /* for each layer cell; only with a feather */
    u32 *totals; /* for each cell of the canvas */
    u8 *scratch; /* for each thread */
    const u16 *labels;
    int feather;
} Sharing;

/* `feather` is how many cells a ramp reaches to each side of a seam, or 0 for none. Release the
 * shares even after a failure. */
WeftStatus shares_init(Sharing *shares, const Layout *layout, Pool *pool, int feather,
                       WeftError *error);
void shares_release(Sharing *shares);

/* Gives each cell of the canvas to the layer that it lies deepest in. */
void shares_label_deepest(Sharing *shares, u16 *labels);

/* One byte for each layer cell; on every covered cell of the canvas they sum to 255. Only the
 * labels in the rows from `top` to before `bottom` have changed since the weights were made. */
void shares_weigh(Sharing *shares, const u16 *labels, int top, int bottom, u8 *weights);

#endif
