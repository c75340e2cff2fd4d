/* Turns a solution so that its horizon is level. */
#ifndef WEFT_CALIB_LEVEL_H
#define WEFT_CALIB_LEVEL_H

#include "calib/job.h"

/* Afterwards the first picture that is placed lies straight ahead. */
void level_solution(const Job *job, Solution *solution);

/* Makes the rows of `frame` the axes of the rig's space. */
void turn_solution(const Job *job, Solution *solution, const Matrix3 *frame);

#endif
