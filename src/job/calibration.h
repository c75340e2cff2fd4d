/* Finding a job's rig from a few frames of its inputs. */
#ifndef WEFT_JOB_CALIBRATION_H
#define WEFT_JOB_CALIBRATION_H

#include <weft/job.h>

/* Sets job->rig. The inputs are open and in step. Files are read through readers of their own. If
 * an input cannot be read twice, the inputs are started instead, and their first frames serve. */
WeftStatus calibration_find_rig(WeftJob *job, WeftError *error);

/* Says what the pixels of one input's frames seem to be. `device` holds those that are not in host
 * memory. The kind is unknown for tiny frames, and in a build that cannot calibrate. `lens` is the
 * calibrator's hint. */
WeftStatus calibration_judge(WeftDevice *device, const WeftImage *frames, int count,
                             WeftLensHint lens, int threads, WeftPictureKind *kind,
                             WeftError *error);

/* As weft_camera_find_circle, for a frame in either memory. */
WeftStatus calibration_find_circle(WeftDevice *device, const WeftImage *frame, WeftCamera *camera,
                                   WeftError *error);

#endif
