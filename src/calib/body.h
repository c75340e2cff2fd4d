/* Finds where a dual fisheye sees its own body, and masks that. */
#ifndef WEFT_CALIB_BODY_H
#define WEFT_CALIB_BODY_H

#include "calib/shots.h"

/* If the lenses were guessed and the body shows inside the rims, replaces the finished rig by one
 * that has a mask for each shot. After a failure the rig is as it was. */
WeftStatus body_mask(Calibration *calib, const Solution *solution, const Shots *shots,
                     WeftRig **rig);

#endif
