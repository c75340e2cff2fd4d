/* Runs feature matching, initial estimation and refinement, which turn pictures into a solution. */
#ifndef WEFT_CALIB_SOLVE_H
#define WEFT_CALIB_SOLVE_H

#include "calib/calibration.h"

/* The solution may place no picture at all. The caller destroys it, even after a failure. */
WeftStatus solve(Calibration *calib, Solution **solution);

#endif
