/* Pictures of the matches, for the dump callback. */
#ifndef WEFT_CALIB_DRAW_H
#define WEFT_CALIB_DRAW_H

#include "calib/job.h"

/* Dumps "matches_A_B" for each pair that has matches: green lines for its control points, and red
 * ones for features that look alike but that the solution does not bear out. */
WeftStatus draw_matches(const Job *job, const Solution *solution);

#endif
