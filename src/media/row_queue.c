#include "media/row_queue.h"

#include "base/error.h"
#include "base/util.h"
#include "media/pixels.h"

#include <string.h>

/* Rows are added in parts of the ring, so that the encoder works on while the next part is made. */
enum { RING_BYTES = 16 << 20, LEAST_ROWS = 16, PARTS = 4 };

WeftStatus row_queue_open(RowQueue *queue, const WeftImage *picture, WeftError *error) {
    *queue = (RowQueue){.ring = picture_of(picture),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .has_rows = PTHREAD_COND_INITIALIZER,
                        .has_room = PTHREAD_COND_INITIALIZER};
    const int fitting = (int)(RING_BYTES / weft_image_row_bytes(picture, 0));
    queue->ring.height = MIN(MAX(fitting, LEAST_ROWS), picture->height);
    TRY(weft_image_alloc(&queue->ring, error));
    queue->is_read = calloc((size_t)queue->ring.height, sizeof *queue->is_read);
    return queue->is_read ? WEFT_OK : FAIL_MEMORY(error);
}

void row_queue_close(RowQueue *queue) {
    weft_image_free(&queue->ring);
    free(queue->is_read);
}

static bool has_room(const RowQueue *queue) {
    return queue->added + queue->wanted - queue->released <= queue->ring.height;
}

bool row_queue_reserve(RowQueue *queue, int count, WeftImage *room) {
    const int length = queue->ring.height, slot = queue->added % length;
    count = MIN(MIN(count, length - slot), DIVIDE_UP(length, PARTS));
    *room = pixels_rows(&queue->ring, slot, count);
    pthread_mutex_lock(&queue->lock);
    queue->wanted = count;
    while (!has_room(queue) && !queue->is_cancelled)
        pthread_cond_wait(&queue->has_room, &queue->lock);
    const bool is_open = !queue->is_cancelled;
    pthread_mutex_unlock(&queue->lock);
    return is_open;
}

void row_queue_add(RowQueue *queue, int count) {
    pthread_mutex_lock(&queue->lock);
    queue->added += count;
    pthread_cond_broadcast(&queue->has_rows);
    pthread_mutex_unlock(&queue->lock);
}

static bool await_row(RowQueue *queue, int y) {
    pthread_mutex_lock(&queue->lock);
    while (y >= queue->added && !queue->is_cancelled)
        pthread_cond_wait(&queue->has_rows, &queue->lock);
    const bool is_open = !queue->is_cancelled;
    pthread_mutex_unlock(&queue->lock);
    return is_open;
}

static void release_row(RowQueue *queue, int y) {
    const int length = queue->ring.height;
    pthread_mutex_lock(&queue->lock);
    queue->is_read[y % length] = true;
    while (queue->is_read[queue->released % length])
        queue->is_read[queue->released++ % length] = false;
    if (has_room(queue))
        pthread_cond_signal(&queue->has_room);
    pthread_mutex_unlock(&queue->lock);
}

WeftStatus row_queue_read(RowQueue *queue, int top, int count, void *target, WeftError *error) {
    const size_t bytes = weft_image_row_bytes(&queue->ring, 0);
    const bool is_whole = row_queue_is_whole(queue);
    for (int y = top; y < top + count; y++) {
        if (!is_whole && !await_row(queue, y))
            return FAIL(error, WEFT_ERROR_CANCELLED, "it was ended before its last row");
        memcpy((char *)target + (size_t)(y - top) * bytes,
               image_row(&queue->ring, 0, y % queue->ring.height), bytes);
        if (!is_whole)
            release_row(queue, y);
    }
    return WEFT_OK;
}

void row_queue_cancel(RowQueue *queue) {
    if (row_queue_is_whole(queue))
        return;
    pthread_mutex_lock(&queue->lock);
    queue->is_cancelled = true;
    pthread_cond_broadcast(&queue->has_rows);
    pthread_cond_signal(&queue->has_room);
    pthread_mutex_unlock(&queue->lock);
}
