/* The order in which the stages of uploaded frames are queued: measure, blend, render.
 *
 * Blending has to wait for the host's seam search. So when frames are in flight on a GPU, each is
 * measured before the one ahead of it is rendered, and the host searches during that rendering.
 * With CUDA the two also overlap:
 *
 *     GPU    render 0              blend 1   render 1              blend 2
 *     GPU    measure 1                       measure 2
 *     host              search 1                        search 2
 *
 * Only the order of the queue differs from that of blocking calls, so the bytes are the same. */
#ifndef WEFT_STITCH_SCHEDULE_H
#define WEFT_STITCH_SCHEDULE_H

#include "stitch/stitcher.h"

static inline bool is_gpu(const WeftStitcher *stitcher) {
    return device_memory(stitcher->plan.device) != WEFT_MEMORY_HOST;
}

/* Queues the upload of the frame's table of cameras, unless that has been done. */
void schedule_cameras(WeftStitcher *stitcher, Slot *slot);

/* Queues the demosaicing, the conversion and the mip levels. */
void schedule_preparation(const WeftStitcher *stitcher, const Slot *slot);

/* Queues the stages that a frame still needs to reach `goal`. `slot` may be NULL. Video launches
 * the same kernels in each frame, so they go in a batch. */
WeftStatus schedule_stages(WeftStitcher *stitcher, Slot *slot, FrameStage goal, WeftError *error);

/* Blends a frame that is not the last in flight. The next gains are solved first, since their
 * probes finish before the seams' costs. */
WeftStatus schedule_blend_ahead(WeftStitcher *stitcher, Slot *slot, WeftError *error);

/* Queues what can be done once a frame has been submitted. `before` is the frame ahead of it in
 * flight, or NULL. */
WeftStatus schedule_frame(WeftStitcher *stitcher, Slot *before, Slot *slot, WeftError *error);

#endif
