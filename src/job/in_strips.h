/* A panorama of stills is drawn and written in strips, so that it is never held whole. */
#ifndef WEFT_JOB_IN_STRIPS_H
#define WEFT_JOB_IN_STRIPS_H

#include <weft/job.h>

/* Whether the job's inputs are stills that a stitcher can draw in strips. */
bool in_strips_can_draw(const WeftJob *job);

/* Whether its outputs are stills too. */
bool in_strips_are_used(const WeftJob *job);

/* Makes the stitcher's parameters those for strips, if the job can be written so. `picture` is what
 * they will make. */
void in_strips_plan(WeftJob *job, const WeftImage *picture, WeftStitchParams *params);

/* Stitches the frame that the job is at, and gives all of it to a writer for each output. */
WeftStatus in_strips_write(WeftJob *job, WeftWriter *const *writers, WeftError *error);

#endif
