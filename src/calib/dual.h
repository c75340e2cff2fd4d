/* The nominal rig of a dual fisheye: two lenses, exactly back to back. */
#ifndef WEFT_CALIB_DUAL_H
#define WEFT_CALIB_DUAL_H

#include "calib/calibration.h"

/* Sets the nominal cameras, with the second one rolled by `roll` degrees. A `fov` of 0 means the
 * hinted field of view, or else the usual one. */
void dual_set_nominal(const Calibration *calib, double fov, double roll, Solution *solution);

bool dual_is_back_to_back(const Solution *solution);

/* Sets the nominal rig whose roll and field of view make the overlap correlate best. It is the
 * fallback when feature matching fails. */
WeftStatus dual_search(Calibration *calib, Solution *solution);

#endif
