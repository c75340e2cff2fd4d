/* Bringing the cameras' frames to the device, in the format and at the size that the warp reads. */
#ifndef WEFT_STITCH_FEEDS_H
#define WEFT_STITCH_FEEDS_H

#include "ops/demosaic.h"
#include "stitch/plan.h"

typedef enum FeedStage {
    FEED_LAND, /* a copy of the frame as it is given */
    FEED_DEMOSAIC,
    FEED_CONVERT,
    FEED_RELIGHT,
    FEED_REDUCE,
    FEED_STAGES,
} FeedStage;

typedef struct Feed {
    WeftImage results[FEED_STAGES]; /* descriptions; without a format where a stage is skipped */
    DemosaicSettings demosaic;
    DeviceRef curves;
} Feed;

/* One frame's pictures on the device. They lie in one block, since an OpenCL kernel can reach any
 * number of cameras only so. */
typedef struct FrameSet {
    DeviceRef memory;
    size_t bytes;
    WeftImage (*results)[FEED_STAGES]; /* for each camera; a skipped stage repeats the last */
    bool (*is_fresh)[FEED_STAGES];     /* the stage has work to do */
} FrameSet;

/* Also describes the plan's sources. */
WeftStatus feeds_plan(Plan *plan, Feed **feeds, WeftError *error);

/* Finds room for the frames, and queues their copies. The set's last frame is done. */
WeftStatus feeds_land(const Feed *feeds, Plan *plan, const WeftImage *inputs, FrameSet *set,
                      WeftError *error);

/* Queues the other stages, and returns the kernels' `frames` buffer. */
DeviceRef feeds_prepare(const Feed *feeds, const Plan *plan, const FrameSet *set);

/* Tells the cameras where in that buffer their frames lie. */
void feeds_locate(const Plan *plan, const FrameSet *set, WarpCamera *cameras);

#endif
