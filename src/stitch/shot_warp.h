/* Resampling a shot so that it lies on the reference of its stack. */
#ifndef WEFT_STITCH_SHOT_WARP_H
#define WEFT_STITCH_SHOT_WARP_H

#include "stitch/shot_align.h"

/* The motion leads from the reference to the shot. `warped` gets the reference's size and the
 * shot's format, and `mask` has a bit set for each pixel that the shot does not show. The caller
 * frees both, after a failure too. */
WeftStatus shot_warp(Pool *pool, const Shot *shot, const ShotMotion *motion, WeftImage *warped,
                     uint32_t **mask, WeftError *error);

#endif
