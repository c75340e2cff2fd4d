/* Reading stills for calibration: decoded small where that can be done, and a few at a time. */
#ifndef WEFT_JOB_CALIBRATION_STILLS_H
#define WEFT_JOB_CALIBRATION_STILLS_H

#include <weft/job.h>

/* Returns how many times smaller an input may be decoded. That depends on the inputs alone, so that
 * every job finds the same rig. */
int calibration_stills_shrink(const WeftJob *job, int input);

/* Says whether the inputs are all decoded whole, and are small enough to be held together. */
bool calibration_stills_are_small(const WeftJob *job);

/* Gives every input's picture to the calibrator and to the lens shading. The inputs are stills that
 * can be read twice. */
WeftStatus calibration_stills_add(WeftJob *job, WeftReaderParams params, WeftCalibrator *calibrator,
                                  WeftError *error);

#endif
