/* Opening a job that has a rig: where the rig comes from, and which input each camera takes. */
#ifndef WEFT_JOB_CAMERAS_H
#define WEFT_JOB_CAMERAS_H

#include <weft/job.h>

/* Opens a job that only finds or completes a rig. */
WeftStatus cameras_calibrate(WeftJob *job, const char *const *names, int count, WeftError *error);

/* Opens a stitch, with the rig that it was given or else by calibrating. */
WeftStatus cameras_open(WeftJob *job, const char *const *names, int count, WeftError *error);

#endif
