/* Draws the matches, for the dump callback. */
#ifndef WEFT_CALIB_DRAW_H
#define WEFT_CALIB_DRAW_H

#include "calib/calibration.h"

/* Dumps a picture "matches_A_B" for each pair that has matches. Control points are green lines, and
 * candidate matches that the solution rejects are red. */
WeftStatus draw_matches(Calibration *calib, const Solution *solution);

#endif
