/* One stack alone is no panorama. Its view is its middle exposure, upright and pixel for pixel. */
#ifndef WEFT_CALIB_LONE_STACK_H
#define WEFT_CALIB_LONE_STACK_H

#include "calib/report.h"

/* Adds the cameras and the view to an empty rig. `middle` is the judged middle exposure. */
WeftStatus lone_stack_solve(Calibration *calib, const Stacks *stacks, const Input *middle,
                            Shots *shots, Report *report, WeftRig *rig);

#endif
