/* Brings a job's inputs into one colour space, and says what is lost or guessed on the way. */
#ifndef WEFT_JOB_COLOR_H
#define WEFT_JOB_COLOR_H

#include <weft/job.h>

/* This is called once the inputs are open, and before any frame is read. */
WeftStatus color_match_inputs(WeftJob *job, WeftError *error);

/* This is called once the job's pictures are described. */
WeftStatus color_check_outputs(WeftJob *job, WeftError *error);

/* This is called with each frame that a filter reads. It warns once, when a frame has transparency
 * that the output cannot hold. */
void color_check_alpha(WeftJob *job, const WeftImage *frame);

/* Whether a picture in the host's memory has an alpha that is 0 everywhere. */
bool color_is_transparent(const WeftImage *image);

#endif
