/* What holds for the stored calibration of any fisheye. */
#ifndef WEFT_MEDIA_TELEMETRY_CIRCLES_H
#define WEFT_MEDIA_TELEMETRY_CIRCLES_H

#include <weft/lens.h>

/* The rim of a circle is dark and blurred, so this many degrees of it are not used. */
#define RIM_DEGREES 1.0

/* Returns the radius in pixels at so many degrees from the axis, or NAN past the lens's end. */
double intrinsics_radius(const WeftIntrinsics *intrinsics, double degrees);

/* Tells whether the centre is near the middle of a picture of this size, and the horizon near its
 * edge. Damaged numbers seldom give that. */
bool intrinsics_are_plausible(const WeftIntrinsics *intrinsics, double width, double height);

#endif
