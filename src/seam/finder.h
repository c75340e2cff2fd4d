/* The seam finder is planned once, and then updated once per frame.
 *
 * Its input and its output are cell buffers (see layout.h). An input cell is four bytes: luma, two
 * chroma values, and a quality of up to 255 that seams prefer. Cells that only one layer covers are
 * not read. An output cell is one byte: the layer's blend weight, out of 255. */
#ifndef WEFT_SEAM_FINDER_H
#define WEFT_SEAM_FINDER_H

#include "seam/pins.h"
#include "seam/weights.h"

typedef struct SeamFinderParams {
    WeftSeamMode mode;
    /* How many cells the weights ramp over on each side of a seam, or 0 for hard seams. */
    int feather;
    bool still; /* Each frame is independent of those before it. */
    WeftSeamParams costs;
    bool has_motion_cost;     /* Steps near a subject, moving or not, cost more. */
    bool has_off_centre_cost; /* On a sphere, steps far from the middle of a layer cost more. */
    bool allows_absence;      /* seam_finder_set_absent may be called. */
    /* The first search adds this to each step that leaves the initial seams. */
    int move_penalty;
    WeftSpool *spool; /* as in Arena */
} SeamFinderParams;

/* Initialise it to zeros. */
typedef struct SeamFinder {
    Arena arena;
    SeamFinderParams params;
    Layout layout;
    Weighting weighting;
    u16 *labels; /* The layer that the seams give each cell of the grid to, or SEAM_NO_LAYER. */
    /* The labels themselves, unless a layer is absent. They then point to `relabelled`, in which
     * each cell of such a layer has gone to its heir: the deepest of the layers that are left. */
    u16 *owners, *relabelled, *heirs;
    /* Blend weights on the host. The target weights follow from the owners, and the current weights
     * fade towards them. */
    u8 *target_weights, *current_weights;
    DeviceRef weights; /* The device's copy of the current weights. */
    Fence uploaded;
    /* With centre seams, the optimizer is planned only when pins or pictures need it. */
    bool has_optimizer;
    SeamOptimizer optimizer;
    Snapshot initial; /* The initial seams, from which each search from scratch starts. */
    Unpinned unpinned;
    WeftSeamPin *pins;
    int pin_count;
    i64 frames;
    i64 moves_until; /* The rig counts as moving until this frame. */
    bool is_measured, is_fading, skips_fade;
    bool is_overwritten;   /* The caller has changed the device's weights since the last update. */
    bool has_old_costs;    /* Centre seams were measured in an earlier frame than the last. */
    bool has_other_layers; /* Since the last update, a layer has gone or come back. */
    /* These layers were absent when the seams were first searched, or were pinned. Their seams
     * catch up in the update in which they are back. */
    bool left_out[SEAM_MAX_LAYERS], catches_up;
} SeamFinder;

/* `coverage` is a cell buffer of bytes on the host, which is 0 where the layer has no picture. The
 * initial seams are those of WEFT_SEAM_CENTRE. Release the finder even after a failure. */
WeftStatus seam_finder_plan(SeamFinder *finder, WeftDevice *device, const SeamGrid *grid,
                            const SeamLayer *layers, int count, const u8 *coverage,
                            const SeamFinderParams *params, WeftError *error);
void seam_finder_release(SeamFinder *finder);

/* Says which layers the next frame lacks, before it is measured. Their cells are not read, and have
 * no weight. Their seams wait where they are, and count again when the layers are back. */
void seam_finder_set_absent(SeamFinder *finder, const bool *absent);

/* Returns whether the next update reads its cells. If it does not, they need not be computed. */
bool seam_finder_needs_cells(const SeamFinder *finder);

/* Each frame takes two calls, so that a GPU can have other work queued while the host searches.
 * This one queues the cost kernels, after the work that writes `cells`, if the cells are needed. */
void seam_finder_measure(SeamFinder *finder, DeviceRef cells);

/* Waits for the costs, searches, and queues the upload of the weights. It allocates nothing.
 * `changed` is set if the weights differ from those of the last update, and in the first update. */
WeftStatus seam_finder_update(SeamFinder *finder, bool *changed, WeftError *error);

/* Forgets all frames so far, but not the pins. */
void seam_finder_reset(SeamFinder *finder);

/* Plans the optimizer and measures the costs from `cells`, unless that has been done already. */
WeftStatus seam_finder_prepare(SeamFinder *finder, DeviceRef cells, WeftError *error);

/* Computes the blend weights for a feather of `reach` cells, without changing the finder. */
WeftStatus seam_finder_feather(const SeamFinder *finder, int reach, u8 *weights, WeftError *error);

/* Replaces the pins. They take effect at once if costs have been measured, and otherwise in the
 * next update. */
WeftStatus seam_finder_set_pins(SeamFinder *finder, const WeftSeamPin *pins, int count,
                                WeftError *error);

#endif
