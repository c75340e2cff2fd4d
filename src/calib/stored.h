/* Calibrates a dual fisheye from the rig that its camera stored. */
#ifndef WEFT_CALIB_STORED_H
#define WEFT_CALIB_STORED_H

#include "calib/calibration.h"

/* Checks that the rig has two modelled lenses, back to back. */
WeftStatus stored_check(const WeftRig *rig, WeftError *error);

/* Makes the calibration's two pictures, with the stored lenses scaled to the frames and cropped to
 * their circles. There is an input for each of the rig's sources. `fits` becomes false if the
 * frames have another shape, and there are then no pictures. */
WeftStatus stored_prepare(Calibration *calib, const Input *inputs, int count, bool *fits);

/* The solution has one link. If that is not used, the cameras are as they were stored. */
WeftStatus stored_solve(Calibration *calib, Solution **solution);

/* Returns whether the control points of a rig that was `found` from the pictures alone also fit the
 * `stored` one, but for parallax. Both are for the same frames. */
bool stored_explains(const WeftRig *stored, const WeftRig *found);

#endif
