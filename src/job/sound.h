/* Which sound a job writes, and how ambisonic sound follows its view. */
#ifndef WEFT_JOB_SOUND_H
#define WEFT_JOB_SOUND_H

#include <weft/job.h>

/* Returns the input whose sound is written, or -1 if there is none. */
int sound_input(const WeftJob *job);

/* These are for a job that has a rig, and give what WeftWriterParams takes. The rotation is that of
 * a frame, or with NULL that of the job's own view. */
void sound_rotation(const WeftJob *job, const WeftJobFrame *frame, double rotation[9]);
uint64_t sound_flags(const WeftJob *job);

#endif
