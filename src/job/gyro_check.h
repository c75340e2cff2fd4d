/* Checks a job's gyro against its pictures, corrects the sensor by them, and reports the outcome.
 */
#ifndef WEFT_JOB_GYRO_CHECK_H
#define WEFT_JOB_GYRO_CHECK_H

#include "job/tracking.h"

/* Goes by a few excerpts of a recording, which do not depend on where the job starts. With
 * `levels`, gravity is checked too. Readings that prove to be of no use are dropped from the
 * sensor. */
WeftStatus gyro_check_recording(WeftJob *job, bool levels, WeftError *error);

/* Does the same by the turns so far, for inputs that cannot be read twice. */
WeftStatus gyro_check_past(WeftJob *job, const Tracking *tracking, GyroVerdict *verdict,
                           WeftError *error);

#endif
