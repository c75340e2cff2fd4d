/* From a first solution to the last, on matches that tracking finds in every overlap. */
#ifndef WEFT_CALIB_POLISH_H
#define WEFT_CALIB_POLISH_H

#include "calib/job.h"

/* Afterwards there is a link for each pair of the job, in the same order, with its agreement. Those
 * that are used hold only matches that fit. */
WeftStatus polish_solution(Job *job, Solution *solution);

#endif
