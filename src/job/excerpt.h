/* Reads a few frames of a job's inputs in step, ahead of the job's own pass through them. */
#ifndef WEFT_JOB_EXCERPT_H
#define WEFT_JOB_EXCERPT_H

#include <weft/job.h>

/* `frames` has one for each camera, and `time` is as inputs_time gives it. */
typedef WeftStatus ExcerptVisitor(void *user, const WeftImage *frames, double time,
                                  WeftError *error);

/* Visits up to `count` frames from the job's time `start` on. Damage or the end only cuts that
 * short. Of stills, and of inputs that cannot be read twice, it visits the job's first frame alone.
 */
WeftStatus excerpt_read(WeftJob *job, double start, int count, ExcerptVisitor *visit, void *user,
                        WeftError *error);

#endif
