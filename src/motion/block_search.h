/* Finds roughly how the picture has turned since the frame before, by block matching. */
#ifndef WEFT_MOTION_BLOCK_SEARCH_H
#define WEFT_MOTION_BLOCK_SEARCH_H

#include "motion/pyramid.h"

enum { MAX_TURNS = 4 };

/* The world, a vehicle and a large passer-by each give a turn of their own. */
typedef struct Turns {
    int count;
    Matrix3 turns[MAX_TURNS]; /* from this frame's axes to those of the frame before */
    double shares[MAX_TURNS]; /* of the blocks that have detail, in falling order */
} Turns;

/* `usable` has a byte for each pixel of the grid, which is 0 near what the rig does not see. The
 * search is finest around `guess`. */
Turns block_search(const Grid *grid, const uint8_t *usable, const GrayPyramid *before,
                   const GrayPyramid *now, const Matrix3 *guess);

#endif
