/* The course of a calibration, from pictures to a solution. */
#ifndef WEFT_CALIB_SOLVE_H
#define WEFT_CALIB_SOLVE_H

#include "calib/job.h"

/* The solution may place no picture at all. The caller destroys it, also after a failure. */
WeftStatus solve(Job *job, Solution **solution);

#endif
