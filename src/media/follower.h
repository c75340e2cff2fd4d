/* One input of a timeline: which of its frames is showing at each step. */
#ifndef WEFT_MEDIA_FOLLOWER_H
#define WEFT_MEDIA_FOLLOWER_H

#include "media/feed.h"

typedef struct Follower {
    Source *source;
    Feed *feed; /* none for a still */
    Frame *showing;
    bool ended;        /* a file is past its last frame */
    bool held;         /* the frame stands in for missing ones, and a warning has said so */
    WeftError failure; /* of decoding a still */
} Follower;

/* Moves on to the frame nearest to `time`, the input's own. In a gap, and after the end, the frame
 * before stays. */
WeftStatus follower_advance(Follower *follower, double time, WeftError *error);

/* Warns once when the frame has come to stand in for missing ones, and when a live input is back.
 */
void follower_warn(Follower *follower, double time);

#endif
