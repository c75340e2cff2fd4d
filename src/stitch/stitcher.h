#ifndef WEFT_STITCH_STITCHER_H
#define WEFT_STITCH_STITCHER_H

#include "seam/finder.h"
#include "stitch/bands.h"
#include "stitch/exposure.h"
#include "stitch/feeds.h"

enum { MOST_OUTPUTS = 1 + WEFT_MAX_COPIES };

/* What one frame in flight needs to itself. */
typedef struct Slot {
    FrameSet set;
    WarpCamera *cameras; /* pinned */
    WeftImage outputs[MOST_OUTPUTS];
    WeftImage stand_ins[MOST_OUTPUTS]; /* on the device, for outputs that are not */
    bool uploads, downloads;
    bool is_held;     /* its work is yet to be queued */
    bool has_cameras; /* but the copy of its camera table is */
    Fence landed, composed, done;
} Slot;

struct WeftStitcher {
    Plan plan;
    Feed *feeds;
    Tiling tiling;
    SeamFinder seam_finder;
    WeftSeamMap seam_map;
    WeftView canvas_view;
    Bands bands;
    Exposure exposure;
    WarpCamera *tinted; /* for the next frame */
    DeviceRef cameras;
    WeftImage target; /* on the device; without planes if the warp writes the panorama itself */
    WeftImage outputs[MOST_OUTPUTS]; /* descriptions */
    int output_count;
    Slot slots[WEFT_MAX_IN_FLIGHT];
    int oldest, in_flight;
    bool has_stitched;
};

/* Brings `tinted` up to date with the exposure. */
void stitcher_tint(WeftStitcher *stitcher);

/* Checks a frame's inputs and takes the slot after those in flight for them. */
WeftStatus stitcher_land(WeftStitcher *stitcher, const WeftImage *inputs, Slot **slot,
                         WeftError *error);

/* Queues the stages before the warp, and the camera table. Returns the kernels' `frames`. */
DeviceRef stitcher_prepare(WeftStitcher *stitcher, Slot *slot);

/* Queues the warp into a panorama on the device. */
void stitcher_compose(const WeftStitcher *stitcher, DeviceRef frames, const WeftImage *panorama);

#endif
