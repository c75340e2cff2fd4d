/* Fits a level skyline, such as that of the sea, a far shore or a plain. */
#ifndef WEFT_MOTION_SKYLINE_H
#define WEFT_MOTION_SKYLINE_H

#include "motion/segments.h"

/* Moves the unit vector `down` by a few degrees at most, until its horizon runs along edges.
 * Returns the share of the horizon that has them, of what `seen` shows in the view, less the
 * share a little above it. */
double skyline_fit(const Segments *segments, const WeftView *view, const WeftImage *seen,
                   double down[3]);

#endif
