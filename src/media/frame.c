#include "media/frame.h"

#include "base/error.h"

#include <pthread.h>
#include <stdlib.h>

WeftStatus frame_wrap(const WeftImage *image, void (*release)(void *owner), void *owner,
                      Frame **frame, WeftError *error) {
    *frame = malloc(sizeof **frame);
    if (!*frame) {
        release(owner);
        return FAIL_MEMORY(error);
    }
    **frame = (Frame){.image = *image, .references = 1, .release = release, .owner = owner};
    return WEFT_OK;
}

WeftStatus frame_alloc(const WeftImage *picture, Frame **frame, WeftError *error) {
    WeftImage image = *picture;
    TRY(weft_image_alloc(&image, error));
    return frame_wrap(&image, free, image.planes[0].data, frame, error);
}

Frame *frame_ref(Frame *frame) {
    atomic_fetch_add(&frame->references, 1);
    return frame;
}

void frame_unref(Frame **frame) {
    if (*frame && atomic_fetch_sub(&(*frame)->references, 1) == 1) {
        (*frame)->release((*frame)->owner);
        free(*frame);
    }
    *frame = NULL;
}

typedef struct Block {
    WeftImage image;
    FramePool *pool;
    struct Block *next;
} Block;

struct FramePool {
    WeftImage picture;
    WeftDevice *device;
    pthread_mutex_t lock;
    Block *idle;
    atomic_int references; /* the owner's, and one for each frame that is out */
};

WeftStatus frame_pool_create(const WeftImage *picture, WeftDevice *device, FramePool **pool,
                             WeftError *error) {
    *pool = malloc(sizeof **pool);
    if (!*pool)
        return FAIL_MEMORY(error);
    **pool = (FramePool){
        .picture = *picture, .device = device, .lock = PTHREAD_MUTEX_INITIALIZER, .references = 1};
    return WEFT_OK;
}

void frame_pool_destroy(FramePool *pool) {
    if (!pool || atomic_fetch_sub(&pool->references, 1) > 1)
        return;
    while (pool->idle) {
        Block *block = pool->idle;
        pool->idle = block->next;
        if (pool->device)
            weft_device_free_image(pool->device, &block->image);
        else
            weft_image_free(&block->image);
        free(block);
    }
    free(pool);
}

static void recycle_block(void *owner) {
    Block *block = owner;
    FramePool *pool = block->pool;
    pthread_mutex_lock(&pool->lock);
    block->next = pool->idle;
    pool->idle = block;
    pthread_mutex_unlock(&pool->lock);
    frame_pool_destroy(pool);
}

WeftStatus frame_pool_take(FramePool *pool, Frame **frame, WeftError *error) {
    pthread_mutex_lock(&pool->lock);
    Block *block = pool->idle;
    if (block)
        pool->idle = block->next;
    pthread_mutex_unlock(&pool->lock);
    if (!block) {
        if (!(block = malloc(sizeof *block)))
            return FAIL_MEMORY(error);
        *block = (Block){.image = pool->picture, .pool = pool};
        const WeftStatus status = pool->device
                                      ? weft_device_alloc_image(pool->device, &block->image, error)
                                      : weft_image_alloc(&block->image, error);
        if (status) {
            free(block);
            return status;
        }
    }
    atomic_fetch_add(&pool->references, 1);
    return frame_wrap(&block->image, recycle_block, block, frame, error);
}
