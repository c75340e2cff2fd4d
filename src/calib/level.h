/* Rotates a solution so that its horizon is level. OpenCV calls this wave correction. */
#ifndef WEFT_CALIB_LEVEL_H
#define WEFT_CALIB_LEVEL_H

#include "calib/calibration.h"

/* Afterwards the first picture that is placed lies straight ahead. */
void level_solution(const Calibration *calib, Solution *solution);

/* Gives the first camera this rotation instead. */
void level_by_pose(const Calibration *calib, Solution *solution, const Matrix3 *first);

/* Makes the rows of `frame` the axes of the rig's space. */
void rotate_solution(const Calibration *calib, Solution *solution, const Matrix3 *frame);

#endif
