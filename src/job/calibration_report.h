/* Tells the log what calibration found: each camera's lens, the warnings and a summary. */
#ifndef WEFT_JOB_CALIBRATION_REPORT_H
#define WEFT_JOB_CALIBRATION_REPORT_H

#include <weft/job.h>

void calibration_report(WeftJob *job, const WeftCalibrator *calibrator);

/* Gives a batch that has asked for them the inputs' reports, even after a failure. */
void calibration_report_to_batch(const WeftJob *job, const WeftCalibrator *calibrator);

/* A camera that is in no bracket counts as a stack by itself. */
int calibration_count_stacks(const WeftRig *rig);

#endif
