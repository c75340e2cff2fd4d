/* A source that is decoded ahead on a thread of its own, into a short queue. */
#ifndef WEFT_MEDIA_FEED_H
#define WEFT_MEDIA_FEED_H

#include "media/source.h"

typedef struct Feed Feed;

/* Starts at or before `time`, if the source can seek. When the queue is full a file waits, and a
 * live source loses its oldest frame. A live source that ends is connected again and again. */
WeftStatus feed_start(Source *source, double time, int capacity, Feed **feed, WeftError *error);
void feed_stop(Feed *feed);

/* Shows the oldest frame, or NULL at the end; a failure comes after the frames before it. This
 * waits for a file. Only feed_take may be used on a live source. */
WeftStatus feed_peek(Feed *feed, const Frame **frame, WeftError *error);

/* Waits until the queue is full, or the file has ended. */
void feed_settle(Feed *feed);

/* Takes the oldest frame, if there is one and its time is at most `latest`. */
Frame *feed_take(Feed *feed, double latest);

/* Whether a live source has hung up, and its frames have all been taken. */
bool feed_is_gone(Feed *feed);

#endif
