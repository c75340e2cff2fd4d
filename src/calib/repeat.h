/* Notices patterns such as tiles, which fit each other in more than one way. */
#ifndef WEFT_CALIB_REPEAT_H
#define WEFT_CALIB_REPEAT_H

#include "calib/feature.h"

/* Sets `repeats` for each placed picture that fits itself, turned, as well as it fits the others.
 * `features` is as for features_match. */
WeftStatus repeats_find(Job *job, const Solution *solution, const Features *features);

#endif
