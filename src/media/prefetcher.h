/* A prefetcher decodes a source ahead of its use, on a thread of its own, into a short queue. */
#ifndef WEFT_MEDIA_PREFETCHER_H
#define WEFT_MEDIA_PREFETCHER_H

#include "media/source.h"

typedef struct Prefetcher Prefetcher;

/* Starts at or before `time`, if the source can seek. When the queue is full, a file waits and a
 * live source drops its oldest frame. A live source that ends is reconnected until it is
 * stopped. Frames after the one at `end` are decoded only when they are waited for. */
WeftStatus prefetcher_start(Source *source, double time, double end, int capacity,
                            Prefetcher **prefetcher, WeftError *error);
void prefetcher_stop(Prefetcher *prefetcher);

/* Waits for the oldest frame and leaves it in the queue. Gives NULL at the end, and reports a
 * failure only after the frames before it. Do not use this on a live source. */
WeftStatus prefetcher_peek(Prefetcher *prefetcher, const Frame **frame, WeftError *error);

/* Waits until the queue is full, or the frames up to the end are decoded. */
void prefetcher_settle(Prefetcher *prefetcher);

/* Tells whether the queue holds a frame at or after `time`, or the file has ended. */
bool prefetcher_has_reached(Prefetcher *prefetcher, double time);

/* Takes the oldest frame, if there is one and its time is at most `latest`. */
Frame *prefetcher_take(Prefetcher *prefetcher, double latest);

/* Tells whether a live source has hung up, and all its frames have been taken. */
bool prefetcher_is_disconnected(Prefetcher *prefetcher);

#endif
