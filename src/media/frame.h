/* Decoded pictures, shared by counting references. */
#ifndef WEFT_MEDIA_FRAME_H
#define WEFT_MEDIA_FRAME_H

#include "base/image.h"

#include <stdatomic.h>
#include <weft/device.h>

typedef struct Frame {
    WeftImage image;
    double time, duration;
    atomic_int references;
    void (*release)(void *owner);
    void *owner;
} Frame;

/* A frame over memory that `release(owner)` frees; that happens at once if the call fails. */
WeftStatus frame_wrap(const WeftImage *image, void (*release)(void *owner), void *owner,
                      Frame **frame, WeftError *error);

/* A frame with tight planes of its own, not cleared. */
WeftStatus frame_alloc(const WeftImage *picture, Frame **frame, WeftError *error);

Frame *frame_ref(Frame *frame);

/* Gives up a reference, if there is one, and clears the pointer. */
void frame_unref(Frame **frame);

/* Frames of one kind whose memory is used again: fresh pages cost more than filling them does.
 * One thread takes frames, and any may drop them. */
typedef struct FramePool FramePool;

/* With a device, the planes are those of weft_device_alloc_image, and every frame must be dropped
 * before the pool is destroyed. Without one they are tight, and frames may outlive the pool. */
WeftStatus frame_pool_create(const WeftImage *picture, WeftDevice *device, FramePool **pool,
                             WeftError *error);
WeftStatus frame_pool_take(FramePool *pool, Frame **frame, WeftError *error);
void frame_pool_destroy(FramePool *pool);

#endif
