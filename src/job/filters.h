/* The jobs that turn each frame of one input into one picture. */
#ifndef WEFT_JOB_FILTERS_H
#define WEFT_JOB_FILTERS_H

#include <weft/job.h>

WeftStatus filter_open(WeftJob *job, const char *const *names, int count, WeftError *error);

/* Filters the frame that the job is at, and returns once the target is complete. `dump`, which may
 * be NULL, gets the intermediate pictures, with the job as its `user`. */
WeftStatus filter_apply(WeftJob *job, const WeftImage *target, WeftDump dump, WeftError *error);

/* Filters that frame once more, only for its intermediate pictures. */
WeftStatus filter_dump(WeftJob *job, WeftDump dump, WeftError *error);

#endif
