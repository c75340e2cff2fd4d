/* Small squares of a key frame, and their alignment with later frames by Lucas and Kanade's method,
 * in its inverse compositional form. Brightness and contrast may change. */
#ifndef WEFT_MOTION_PATCH_H
#define WEFT_MOTION_PATCH_H

#include "motion/pyramid.h"

enum {
    PATCH_SIDE = 12,
    PATCH_PIXELS = PATCH_SIDE * PATCH_SIDE,
    /* A patch's centre keeps this far from what the rig does not see. */
    PATCH_CLEARANCE = PATCH_SIDE / 2 + 3,
};

typedef struct Patch {
    int16_t values[PATCH_PIXELS], slopes[2][PATCH_PIXELS];
    /* The means of those, the values' sum of squares about theirs, and the slopes' regression on
     * the values. */
    double mean, slope_means[2], energy, slope_leans[2];
    double hessian[3];  /* xx, xy and yy */
    double ray[3];      /* its centre in the key frame */
    double steps[2][3]; /* how the ray changes from one column, and from one row, to the next */
} Patch;

typedef struct Alignment {
    double position[2], ray[3];
    double correlation;
    double variance; /* of what the patch does not explain */
} Alignment;

/* Cuts out the best corner whose centre is in the square cell and usable. Returns false if there is
 * none. */
bool patch_choose(Patch *patch, const Grid *grid, const uint8_t *usable, const Level *level,
                  int left, int top, int side);

/* Seeks the patch within a few pixels of `start`, in a frame whose axes `to_key` takes roughly to
 * the key frame's. The correlation is 0 if the search fails. */
Alignment patch_align(const Patch *patch, const Grid *grid, const uint8_t *usable,
                      const Level *level, const Matrix3 *to_key, const double start[3]);

/* Gives two vectors across the patch's ray. Their products with an aligned ray, in the key frame's
 * axes, are its displacement in units of its standard error, which is large along an edge. */
void patch_whitening(const Patch *patch, const Alignment *alignment, double whitening[2][3]);

#endif
