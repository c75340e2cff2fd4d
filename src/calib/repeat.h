/* Detects repeating patterns such as tiles, which can be matched in more than one way. */
#ifndef WEFT_CALIB_REPEAT_H
#define WEFT_CALIB_REPEAT_H

#include "calib/feature.h"

/* Sets `repeats` for each placed picture that matches a rotated copy of itself as well as it
 * matches the other pictures. `features` is as for features_match. */
WeftStatus repeats_find(Calibration *calib, const Solution *solution, const Features *features);

#endif
