/* An encoder reads a still's rows from a queue, which another thread may still be filling. */
#ifndef WEFT_MEDIA_ROW_QUEUE_H
#define WEFT_MEDIA_ROW_QUEUE_H

#include "base/image.h"

#include <pthread.h>

typedef struct RowQueue {
    WeftImage ring; /* Row y of the picture lies at y modulo its height. */
    bool *is_read;  /* There is one for each row of the ring. It is NULL for a whole picture. */
    pthread_mutex_t lock;
    pthread_cond_t has_rows, has_room;
    int added, released; /* These count the picture's rows that have entered and left the ring. */
    int wanted;          /* The producer waits for room for this many. */
    bool is_cancelled;
} RowQueue;

/* Returns a queue that holds all of a picture already, without a copy. It is not closed. */
static inline RowQueue row_queue_of(const WeftImage *image) {
    return (RowQueue){.ring = *image};
}

static inline bool row_queue_is_whole(const RowQueue *queue) {
    return !queue->is_read;
}

/* The picture has one plane. Close the queue even if this fails. */
WeftStatus row_queue_open(RowQueue *queue, const WeftImage *picture, WeftError *error);
void row_queue_close(RowQueue *queue);

/* Waits for room for the next rows, and describes it: at least one row, and at most `count`.
 * Returns false if the queue is cancelled. */
bool row_queue_reserve(RowQueue *queue, int count, WeftImage *room);
void row_queue_add(RowQueue *queue, int count);

/* Waits for these rows, and copies them tightly packed. Several threads may read at once, as long
 * as one of them is reading the first unread row. Unless the queue is whole, a row is read once. */
WeftStatus row_queue_read(RowQueue *queue, int top, int count, void *target, WeftError *error);

/* Ends all waits on both sides, now and later. Reading then fails with WEFT_ERROR_CANCELLED. */
void row_queue_cancel(RowQueue *queue);

#endif
