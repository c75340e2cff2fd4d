/* Refines an initial solution, with matches that tracking finds in every overlap. */
#ifndef WEFT_CALIB_REFINE_H
#define WEFT_CALIB_REFINE_H

#include "calib/calibration.h"

/* Afterwards the solution has a link for each pair, in the order of the pairs, with its tracking
 * counts. The used links hold only inliers. */
WeftStatus refine_solution(Calibration *calib, Solution *solution);

#endif
