/* Moving a job from frame to frame. */
#ifndef WEFT_JOB_POSITION_H
#define WEFT_JOB_POSITION_H

#include <weft/job.h>

/* Makes room for frames of `count` images. Image N comes from input N, until `sources` is changed.
 * The inputs are open. */
WeftStatus position_init(WeftJob *job, int count, WeftError *error);
void position_release(WeftJob *job);

/* From the step that the inputs have read, gives an image for each camera or input. That of a
 * lost one has no planes. */
void position_gather(const WeftJob *job, WeftImage *images);

/* Stitches and drops the frames that come before the start, if any are left. */
WeftStatus position_lead_in(WeftJob *job, WeftError *error);

/* Goes to the next frame, if there is one. */
WeftStatus position_advance(WeftJob *job, bool *moved, WeftError *error);

/* How many frames the job's device works on at once. */
int frames_in_flight(const WeftJob *job);

#endif
