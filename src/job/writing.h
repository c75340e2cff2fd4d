/* What a job tells its writers: the rate, the sound, the metadata and the panorama's tags. */
#ifndef WEFT_JOB_WRITING_H
#define WEFT_JOB_WRITING_H

#include <weft/job.h>

/* Opens the writer of one output, for the frames from the next one on. */
WeftStatus writing_open(WeftJob *job, int output, bool settles, WeftWriter **writer,
                        WeftError *error);

#endif
