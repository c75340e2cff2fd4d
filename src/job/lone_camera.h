/* The rig of an input that needs no calibration: a finished panorama, or a lens that is given. */
#ifndef WEFT_JOB_LONE_CAMERA_H
#define WEFT_JOB_LONE_CAMERA_H

#include <weft/job.h>

/* Sets job->rig if the job reframes or is told of a sphere. Its inputs are open. The rig stays NULL
 * for any other job, and for a 360 camera's own pictures, which are to be stitched. */
WeftStatus lone_camera_make_rig(WeftJob *job, WeftError *error);

#endif
