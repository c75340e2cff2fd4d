/* What is settled when a stitcher is made. The rig model and the renderers both read it. */
#ifndef WEFT_STITCH_PLAN_H
#define WEFT_STITCH_PLAN_H

#include "flow/geometry.h"
#include "stitch/formats.h"
#include "stitch/grid.h"

typedef struct Plan {
    WeftDevice *device;
    Arena arena;
    Arena model_arena;       /* The rig model's memory, which is replaced when the masks change. */
    WeftStitchParams params; /* Its pointers are valid only while planning. */
    Scene scene;
    DeviceRef lenses; /* The scene's lenses, on the device. */
    Formats formats;
    Grid grid;
    WeftImage *inputs;  /* For each camera, this describes its frames as they are given. */
    WeftImage *sources; /* This describes them as the warp reads them, at mip level 0. */
    int *probe_levels;  /* the mip level that the rig model reads of each camera */
    int *flow_levels;   /* The flow reads this level, which is no finer. */
    FlowScale flow_scale;
    int taps;
    /* Since the last reset, a seam has had a pin or a frame has lacked a camera. */
    bool needs_whole_overlaps;
    double *exposure_values; /* of each camera's source; NAN where it is not known */
} Plan;

/* Whether the warp reads and writes radiance, which has headroom and clips nowhere. */
static inline bool plan_has_radiance(const Plan *plan) {
    return plan->formats.output.color.transfer == WEFT_TRANSFER_RADIANCE;
}

static inline bool plan_has_flow(const Plan *plan) {
    return plan->params.parallax == WEFT_PARALLAX_FLOW && plan->scene.is_rig &&
           !plan->scene.has_faces;
}

/* Whether the rig model leaves out what lies far from the centre seams. In a video from many
 * cameras that would be most of its work. It is needed only for pins, and if neighbours must stand
 * in for a camera. */
static inline bool plan_trims_overlaps(const Plan *plan) {
    enum { MOST_UNTRIMMED_CAMERAS = 8 };
    int enabled = 0;
    for (int camera = 0; camera < plan->scene.count; camera++)
        enabled += !scene_is_disabled(&plan->scene, camera);
    return plan->scene.is_rig && enabled > MOST_UNTRIMMED_CAMERAS && !plan->params.still &&
           !plan->needs_whole_overlaps;
}

/* Runs jobs on the pool, and reports their progress. */
WeftStatus plan_run(const Plan *plan, int count, PoolJob *run, void *context, WeftError *error);

#endif
