#ifndef WEFT_STITCH_STITCHER_H
#define WEFT_STITCH_STITCHER_H

#include "stitch/fill_still.h"
#include "stitch/nadir.h"
#include "stitch/roll_call.h"
#include "stitch/windows.h"

enum { MOST_OUTPUTS = 1 + WEFT_MAX_COPIES };

/* How much of a frame's work has been queued. */
typedef enum FrameStage {
    FRAME_UPLOADED,
    FRAME_MEASURED,
    FRAME_BLENDED,
    FRAME_RENDERED
} FrameStage;

/* The buffers and the state of one frame in flight. */
typedef struct Slot {
    FrameSet set;
    RenderView view;
    Matrix3 world_to_rig;
    WeftImage outputs[MOST_OUTPUTS];
    WeftImage staging[MOST_OUTPUTS]; /* Device buffers for outputs in host memory. */
    bool absent[WEFT_MAX_CAMERAS];
    FrameStage stage;
    bool uploads, downloads;
    bool has_cameras; /* The camera table's upload has been queued. */
    Fence uploaded, composed, done;
} Slot;

struct WeftStitcher {
    Plan plan;
    Fusion fusion;
    RollCall roll; /* of the frame that was given last */
    Source *sources;
    RigModel model;
    RenderView view; /* of the next frame */
    ViewMap view_map;
    WeftReadout readout; /* what the view's shutter was fitted for */
    /* The second renderer serves weft_stitcher_render, so that drawing another view does not
     * discard the first one's tiles. */
    Renderer renderer, extra_renderer;
    Windows windows;
    bool is_analysed; /* The last frame came through weft_stitcher_analyse. */
    Fill fill;
    Nadir nadir;
    Matrix3 world_to_rig; /* It says where the nadir is, in the next frame. */
    WeftSeamMap seam_map;
    WeftView grid_view;
    WeftImage outputs[MOST_OUTPUTS]; /* descriptions */
    int output_count;
    Slot slots[WEFT_MAX_IN_FLIGHT];
    int oldest, in_flight;
    bool needs_plan; /* The masks or the flow have changed, and the rig model is not planned for
                        that yet. */
    int pin_count;
    WeftSeamPin pins[WEFT_MAX_PINS]; /* They outlast a rig model. */
};

/* Checks that each image has the format and size of its description. */
WeftStatus check_images(const WeftDevice *device, const WeftImage *images, const WeftImage *planned,
                        int count, const char *kind, WeftError *error);

/* Checks the frames that are to be stitched next. */
WeftStatus check_inputs(const WeftStitcher *stitcher, const WeftImage *inputs, WeftError *error);

/* Does what the host must do with a new frame before its upload. */
WeftStatus stitcher_take_frame(WeftStitcher *stitcher, const WeftImage *inputs, WeftError *error);

/* Fails if the stitcher is NULL, has frames in flight, or has no rig model. */
WeftStatus check_at_rest(const WeftStitcher *stitcher, WeftError *error);

/* Brings the frames that were stitched last to the device once more, for drawing them in `view`. */
WeftStatus stitcher_reload(WeftStitcher *stitcher, const WeftImage *inputs, const RenderView *view,
                           const FrameSet **set, WeftError *error);

/* Waits for all work. After a failure, nothing that was planned on the device is trusted. */
WeftStatus stitcher_finish(WeftStitcher *stitcher, WeftStatus status, WeftError *error);

#endif
