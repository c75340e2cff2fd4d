#include "media/frame.h"

#include "base/error.h"
#include "media/pixels.h"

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

typedef struct Spooled {
    WeftSpool *spool;
    WeftImage image;
} Spooled;

static void remove_from_spool(void *owner) {
    const Spooled *spooled = owner;
    weft_spool_remove(spooled->spool, &spooled->image);
    free(owner);
}

static WeftStatus add_to_spool(WeftSpool *spool, const WeftImage *picture, Frame **frame,
                               WeftError *error) {
    Spooled *spooled = malloc(sizeof *spooled);
    if (!spooled)
        return FAIL_MEMORY(error);
    spooled->spool = spool;
    const WeftStatus status = weft_spool_add(spool, picture, &spooled->image, error);
    if (status) {
        free(spooled);
        return status;
    }
    TRY(frame_wrap(&spooled->image, remove_from_spool, spooled, frame, error));
    (*frame)->is_spooled = true;
    return WEFT_OK;
}

WeftStatus frame_alloc_in(WeftSpool *spool, const WeftImage *picture, Frame **frame,
                          WeftError *error) {
    return spool ? add_to_spool(spool, picture, frame, error) : frame_alloc(picture, frame, error);
}

WeftStatus frame_spool(WeftSpool *spool, Frame **frame, WeftError *error) {
    if (!spool || !*frame || (*frame)->image.memory != WEFT_MEMORY_HOST)
        return WEFT_OK;
    Frame *given = *frame;
    WeftStatus status = WEFT_OK;
    if (!given->is_spooled) {
        *frame = NULL;
        status = add_to_spool(spool, &given->image, frame, error);
        frame_unref(&given);
    }
    weft_spool_trim(spool);
    return status;
}

WeftStatus frame_orient(Frame **frame, int orientation, WeftError *error) {
    if (orientation == 1)
        return WEFT_OK;
    const WeftImage picture = picture_oriented(&(*frame)->image, orientation);
    Frame *upright;
    TRY(frame_alloc(&picture, &upright, error));
    pixels_orient(&(*frame)->image, &upright->image, orientation);
    frame_unref(frame);
    *frame = upright;
    return WEFT_OK;
}

Frame *frame_ref(Frame *frame) {
    if (frame)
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

const WeftImage *weft_frame_image(const WeftFrame *frame) {
    return frame ? &frame->image : NULL;
}

void weft_frame_release(WeftFrame *frame) {
    frame_unref(&frame);
}

/* A block is the memory of one frame of a pool. */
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
    bool is_destroyed;     /* Blocks that come back are now freed instead of kept. */
    atomic_int references; /* The pool's owner holds one, and so does each block. */
};

WeftStatus frame_pool_create(const WeftImage *picture, WeftDevice *device, FramePool **pool,
                             WeftError *error) {
    *pool = malloc(sizeof **pool);
    if (!*pool)
        return FAIL_MEMORY(error);
    **pool = (FramePool){.picture = *picture,
                         .device = weft_device_retain(device),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .references = 1};
    return WEFT_OK;
}

static void pool_unref(FramePool *pool) {
    if (atomic_fetch_sub(&pool->references, 1) > 1)
        return;
    weft_device_close(pool->device);
    free(pool);
}

static WeftStatus alloc_block(FramePool *pool, Block **result, WeftError *error) {
    Block *block = malloc(sizeof *block);
    if (!block)
        return FAIL_MEMORY(error);
    *block = (Block){.image = pool->picture, .pool = pool};
    const WeftStatus status = pool->device
                                  ? weft_device_alloc_image(pool->device, &block->image, error)
                                  : weft_image_alloc(&block->image, error);
    if (status) {
        free(block);
        return status;
    }
    atomic_fetch_add(&pool->references, 1);
    *result = block;
    return WEFT_OK;
}

static void free_block(Block *block) {
    FramePool *pool = block->pool;
    if (pool->device)
        weft_device_free_image(pool->device, &block->image);
    else
        weft_image_free(&block->image);
    free(block);
    pool_unref(pool);
}

static void recycle_block(void *owner) {
    Block *block = owner;
    FramePool *pool = block->pool;
    pthread_mutex_lock(&pool->lock);
    const bool is_kept = !pool->is_destroyed;
    if (is_kept) {
        block->next = pool->idle;
        pool->idle = block;
    }
    pthread_mutex_unlock(&pool->lock);
    if (!is_kept)
        free_block(block);
}

WeftStatus frame_pool_take(FramePool *pool, Frame **frame, WeftError *error) {
    pthread_mutex_lock(&pool->lock);
    Block *block = pool->idle;
    if (block)
        pool->idle = block->next;
    pthread_mutex_unlock(&pool->lock);
    if (!block)
        TRY(alloc_block(pool, &block, error));
    return frame_wrap(&block->image, recycle_block, block, frame, error);
}

void frame_pool_destroy(FramePool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_destroyed = true;
    Block *idle = pool->idle;
    pthread_mutex_unlock(&pool->lock);
    while (idle) {
        Block *block = idle;
        idle = block->next;
        free_block(block);
    }
    pool_unref(pool);
}
