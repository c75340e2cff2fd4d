/* Tests whether a dual fisheye's rig, which was found on another shot, closes this one's seam. Tags
 * do not tell two cameras of one model apart, nor whether a camera is in its dive case. */
#ifndef WEFT_JOB_BATCH_SEAM_CHECK_H
#define WEFT_JOB_BATCH_SEAM_CHECK_H

#include <weft/job.h>

/* The job's inputs are open and in step. A shot with too little detail to tell fits. */
WeftStatus seam_check(WeftJob *job, const WeftRig *rig, bool *fits, WeftError *error);

#endif
