/* Painting what no camera sees.
 *
 * Video gets the smooth fill of kernels/fill, all on the device. A still gets the same colours on
 * the host, with texture near the outline; see fill_still.h. */
#ifndef WEFT_STITCH_FILL_H
#define WEFT_STITCH_FILL_H

#include "stitch/fill_outline.h"

/* The TileCoverage and TileColors of a view's tiles, on the device. */
typedef struct FillTables {
    DeviceRef memory;
    int tile_count;
    RenderView view; /* whose coverage they hold; all zeros if they hold none */
} FillTables;

typedef struct StillFill StillFill;

typedef struct Fill {
    GapFinder finder;
    Outline outline;
    bool *absent;     /* The outline was traced without these cameras. */
    bool is_traced;   /* The outline is that of the present masks. */
    bool is_complete; /* With all of its cameras, the rig is known to see everything. */
    bool has_colors;  /* The samples on the device hold those of the last frame. */
    DeviceRef samples, pixels;
    Renderer renderer;
    WeftImage picture; /* the outline's small picture, on the device */
    FillTables tables, extra_tables;
    StillFill *still; /* what has been learnt of the present still, or NULL */
} Fill;

/* These do nothing unless the plan's parameters ask for a fill. Start from zeros, and release the
 * fill even after a failure. */
WeftStatus fill_plan(Fill *fill, Plan *plan, const RenderView *view, WeftError *error);
void fill_release(Fill *fill, WeftDevice *device);

/* Forgets all frames so far, and the masks. */
void fill_forget(Fill *fill);

/* Returns the view with the steps whose mip levels a frame needs, to be drawn and filled. */
RenderView fill_levels(const Fill *fill, const Plan *plan, const RenderView *view,
                       const bool *absent);

/* Queues the filling of a video's frame, which the renderer has just drawn into `output`. If other
 * cameras are absent than before, this waits for the device. */
void fill_frame(Fill *fill, const Plan *plan, const RigModel *model, const FrameSet *set,
                const Renderer *renderer, const WeftImage *output);

/* Queues the smooth filling of a further view of the last frame. No other work may be queued that
 * does so. */
WeftStatus fill_further_view(Fill *fill, const Plan *plan, const RigModel *model,
                             const FrameSet *set, const Renderer *renderer, const WeftImage *output,
                             WeftError *error);

#endif
