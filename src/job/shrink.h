/* Large JPEGs are decoded small for a panorama that is much coarser than they are. */
#ifndef WEFT_JOB_SHRINK_H
#define WEFT_JOB_SHRINK_H

#include <weft/job.h>

/* Opens the inputs again, smaller, if the job's view allows it. */
WeftStatus shrink_inputs(WeftJob *job, WeftError *error);

#endif
