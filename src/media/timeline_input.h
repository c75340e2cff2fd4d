/* For one input of a timeline, this chooses which frame is shown at each step. */
#ifndef WEFT_MEDIA_TIMELINE_INPUT_H
#define WEFT_MEDIA_TIMELINE_INPUT_H

#include "media/prefetcher.h"

typedef struct TimelineInput {
    WeftReader *reader; /* This reference keeps `source` open. */
    Source *source;
    Prefetcher *prefetcher; /* This is NULL for a still. */
    Frame *current;
    bool ended; /* The input is a file, and the timeline is past its last frame. */
    double end; /* This is when the file's last frame ends, once that frame is the current one. */
    double patience; /* as in WeftTimelineParams */
    /* This is when the current frame was first shown, and about the longest wait for one lately. */
    double shown_since, longest_wait;
    bool is_lost;
    /* The input is lost or its frame is being repeated, and a warning has said so. */
    bool is_missed;
    /* This counts the frames that were passed over lately, less a few for each step. */
    double dropped;
    bool has_reported_drops;
    WeftError failure; /* If a still could not be decoded, this says why. */
} TimelineInput;

/* Moves on to the frame nearest to `time`, which is the input's own time. In a gap, and after the
 * end, the previous frame stays, and the input may be lost. */
WeftStatus timeline_input_advance(TimelineInput *input, double time, WeftError *error);

/* Tells whether advancing to `time` would not have to wait for a pipe or a stream. */
bool timeline_input_is_ready(const TimelineInput *input, double time);

/* Warns once when the input freezes on a frame or is lost, and once when a live or lost one is
 * back. It also warns if frames come faster than `rate` although they claim not to. */
void timeline_input_warn(TimelineInput *input, double time, WeftRate rate);

#endif
