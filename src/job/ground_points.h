/* Solving a job's poses from its file of ground points. */
#ifndef WEFT_JOB_GROUND_POINTS_H
#define WEFT_JOB_GROUND_POINTS_H

#include <weft/job.h>

/* Gives job->rig, which has its lenses, its poses and its ground, and logs how well they fit. The
 * file's pixels are those of `frames`, which describes each camera's frames. If that is NULL, they
 * are those of the cameras' own sizes. */
WeftStatus ground_points_apply(WeftJob *job, const WeftImage *frames, WeftError *error);

#endif
