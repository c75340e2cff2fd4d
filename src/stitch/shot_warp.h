/* Resampling a shot so that it lies on the reference of its stack. */
#ifndef WEFT_STITCH_SHOT_WARP_H
#define WEFT_STITCH_SHOT_WARP_H

#include "kernels/warp/args.h"
#include "stitch/shot_align.h"

/* The motion leads from the reference to the shot. `warped` gets the reference's size and the
 * shot's format, and `mask` has a bit set for each pixel that the shot does not show. The caller
 * frees both, after a failure too. */
WeftStatus shot_warp(Pool *pool, const Shot *shot, const ShotMotion *motion, WeftImage *warped,
                     uint32_t **mask, WeftError *error);

/* The same for a shot that is only moved, by whole pixels, into a frame of another size. `place` is
 * that frame's rectangle in the shot. */
WeftStatus shot_cut(const Shot *shot, Box place, WeftImage *cut, uint32_t **mask, WeftError *error);

#endif
