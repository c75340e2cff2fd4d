/* One input of a timeline: which of its frames is showing at each step. */
#ifndef WEFT_MEDIA_TIMELINE_INPUT_H
#define WEFT_MEDIA_TIMELINE_INPUT_H

#include "media/prefetcher.h"

typedef struct TimelineInput {
    Source *source;
    Prefetcher *prefetcher; /* none for a still */
    Frame *current;
    bool ended;        /* a file is past its last frame */
    bool is_frozen;    /* the frame stands in for missing ones, and a warning has said so */
    WeftError failure; /* of decoding a still */
} TimelineInput;

/* Moves on to the frame nearest to `time`, the input's own. In a gap, and after the end, the frame
 * before stays. */
WeftStatus timeline_input_advance(TimelineInput *input, double time, WeftError *error);

/* Tells whether advancing to `time` would not have to wait for a pipe or a stream. */
bool timeline_input_is_ready(const TimelineInput *input, double time);

/* Warns once when the frame has come to stand in for missing ones, and when a live input is back.
 */
void timeline_input_warn(TimelineInput *input, double time);

#endif
