/* Completing a job's rig from what it is told of lenses, masks, the ground and the distance. */
#ifndef WEFT_JOB_GEOMETRY_H
#define WEFT_JOB_GEOMETRY_H

#include <weft/job.h>

/* Fails if those parameters contradict each other, or the rig that the job is given. */
WeftStatus geometry_check(const WeftJobParams *params, WeftError *error);

/* Makes job->rig from the known lenses, with a camera for each input. They all look ahead. */
WeftStatus geometry_make_rig(WeftJob *job, WeftError *error);

/* The cameras have their inputs, if there are any. */
WeftStatus geometry_complete(WeftJob *job, WeftError *error);

#endif
