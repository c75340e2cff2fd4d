/* A source that is decoded ahead on a thread of its own, into a short queue. */
#ifndef WEFT_MEDIA_PREFETCHER_H
#define WEFT_MEDIA_PREFETCHER_H

#include "media/source.h"

typedef struct Prefetcher Prefetcher;

/* Starts at or before `time`, if the source can seek. When the queue is full a file waits, and a
 * live source loses its oldest frame. A live source that ends is connected again and again. */
WeftStatus prefetcher_start(Source *source, double time, int capacity, Prefetcher **prefetcher,
                            WeftError *error);
void prefetcher_stop(Prefetcher *prefetcher);

/* Shows the oldest frame, or NULL at the end; a failure comes after the frames before it. This
 * waits for a file. Only feed_take may be used on a live source. */
WeftStatus prefetcher_peek(Prefetcher *prefetcher, const Frame **frame, WeftError *error);

/* Waits until the queue is full, or the file has ended. */
void prefetcher_settle(Prefetcher *prefetcher);

/* Tells whether the queue holds a frame at or after `time`, or the file has ended. */
bool prefetcher_has_reached(Prefetcher *prefetcher, double time);

/* Takes the oldest frame, if there is one and its time is at most `latest`. */
Frame *prefetcher_take(Prefetcher *prefetcher, double latest);

/* Whether a live source has hung up, and its frames have all been taken. */
bool prefetcher_is_disconnected(Prefetcher *prefetcher);

#endif
