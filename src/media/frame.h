/* Frames are reference-counted, and pools recycle their memory. */
#ifndef WEFT_MEDIA_FRAME_H
#define WEFT_MEDIA_FRAME_H

#include "base/image.h"

#include <stdatomic.h>
#include <weft/media.h>
#include <weft/spool.h>

typedef struct WeftFrame {
    WeftImage image;
    double time, duration;
    atomic_int references;
    void (*release)(void *owner);
    void *owner;
    bool is_spooled;
} Frame;

/* Makes a frame over existing memory, which `release(owner)` frees when the last reference goes. If
 * this call fails, it frees that memory at once. */
WeftStatus frame_wrap(const WeftImage *image, void (*release)(void *owner), void *owner,
                      Frame **frame, WeftError *error);

/* Allocates a frame with tightly packed planes, which are not cleared. */
WeftStatus frame_alloc(const WeftImage *picture, Frame **frame, WeftError *error);

/* Does the same in a spool, unless that is NULL. */
WeftStatus frame_alloc_in(WeftSpool *spool, const WeftImage *picture, Frame **frame,
                          WeftError *error);

/* Replaces a still by a copy in the spool, unless that is NULL or the still lies there already. */
WeftStatus frame_spool(WeftSpool *spool, Frame **frame, WeftError *error);

/* Applies an EXIF orientation, by putting a new frame in place of this one if that is needed. */
WeftStatus frame_orient(Frame **frame, int orientation, WeftError *error);

/* Adds a reference to the frame, which may be NULL, and returns it. */
Frame *frame_ref(Frame *frame);

/* Gives up a reference to the frame, which may be NULL, and clears the pointer. */
void frame_unref(Frame **frame);

/* A pool recycles the memory of frames of one format and size, since mapping fresh pages takes
 * longer than filling them, and pinning them takes longer still. Any thread may use it. */
typedef struct FramePool FramePool;

/* The frames have tightly packed planes in host memory, which is pinned if there is a device. They
 * may outlive both the pool and the caller's handle of the device. */
WeftStatus frame_pool_create(const WeftImage *picture, WeftDevice *device, FramePool **pool,
                             WeftError *error);
WeftStatus frame_pool_take(FramePool *pool, Frame **frame, WeftError *error);
void frame_pool_destroy(FramePool *pool);

#endif
