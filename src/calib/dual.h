/* What is known of a dual fisheye before its pictures are: two lenses, back to back. */
#ifndef WEFT_CALIB_DUAL_H
#define WEFT_CALIB_DUAL_H

#include "calib/job.h"

/* Sets the cameras as they are drawn, with the second one rolled by this many degrees. A field of
 * view of 0 is the hinted or the usual one. */
void dual_set_nominal(const Job *job, double fov, double roll, Solution *solution);

bool dual_is_back_to_back(const Solution *solution);

/* For when features fail: sets the nominal rig under which the rims correlate best. */
WeftStatus dual_search(Job *job, Solution *solution);

#endif
