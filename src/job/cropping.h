/* Which crop a job makes when it has not been told, and what it says about that. */
#ifndef WEFT_JOB_CROPPING_H
#define WEFT_JOB_CROPPING_H

#include <weft/job.h>

/* Changes the job's view as `params` say, which are the job's own but for the projection. */
WeftStatus cropping_adjust_view(WeftJob *job, WeftJobParams params, WeftError *error);

/* Says so if the job's view leaves out much that its caller would expect it to show. */
void cropping_report(WeftJob *job);

#endif
