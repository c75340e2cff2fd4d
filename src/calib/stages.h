/* Runs the stages of a calibration in order. */
#ifndef WEFT_CALIB_STAGES_H
#define WEFT_CALIB_STAGES_H

#include "calib/report.h"

/* Works as weft_calibrator_solve does, for inputs that all have frames. The report is empty. */
WeftStatus stages_run(const WeftCalibrateParams *params, const Input *inputs, int count,
                      Report *report, WeftRig **rig, WeftError *error);

#endif
