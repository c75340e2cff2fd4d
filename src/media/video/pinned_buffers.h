/* Lets a software decoder write straight into pinned memory. A GPU's driver would otherwise copy
 * each frame into such memory before it uploads it. */
#ifndef WEFT_MEDIA_VIDEO_PINNED_BUFFERS_H
#define WEFT_MEDIA_VIDEO_PINNED_BUFFERS_H

#include "media/video/av.h"

/* Zero this struct before its first use. */
typedef struct PinnedBuffers {
    WeftDevice *device;
    WeftImage padded; /* This is the format and size of the pool's frames. */
    FramePool *pool;
} PinnedBuffers;

/* Makes a decoder that is not open yet take its frames from `buffers`, which must outlive it. */
void pinned_buffers_attach(PinnedBuffers *buffers, WeftDevice *device, AVCodecContext *decoder);
void pinned_buffers_release(PinnedBuffers *buffers);

#endif
