/* Places pictures of plain sky, which have nothing to match, by the order in which they were
 * taken. */
#ifndef WEFT_CALIB_SKY_H
#define WEFT_CALIB_SKY_H

#include "calib/calibration.h"

/* The solution must be level. The cameras that this places have no links. */
WeftStatus sky_place(const Calibration *calib, Solution *solution);

#endif
