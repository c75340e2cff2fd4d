/* First guesses at a gyro's clock and axes, from which gyro_fit starts. */
#ifndef WEFT_MOTION_GYRO_SEARCH_H
#define WEFT_MOTION_GYRO_SEARCH_H

#include "motion/gyro_fit.h"

/* Finds the offsets at which the log turns as fast as the pictures do, which does not depend on the
 * axes. The first is the best within a second of the gyro's own, and the second the best of all. */
WeftStatus gyro_search_clock(const Gyro *gyro, const FrameTurn *turns, int count, double offsets[2],
                             WeftError *error);

/* Returns the axes that fit best, of the 48 ways to exchange and negate the gyro's own. */
Matrix3 gyro_search_axes(const Gyro *gyro, const FrameTurn *turns, int count);

#endif
