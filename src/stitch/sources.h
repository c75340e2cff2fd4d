/* Bringing the cameras' frames to the device, in the format and at the mip levels that are read. */
#ifndef WEFT_STITCH_SOURCES_H
#define WEFT_STITCH_SOURCES_H

#include "ops/demosaic.h"
#include "stitch/plan.h"
#include "stitch/render_view.h"

typedef enum SourceStage {
    SOURCE_UPLOAD, /* a copy of the frame as it is given */
    SOURCE_DEMOSAIC,
    SOURCE_CONVERT,
    SOURCE_RELIGHT,
    SOURCE_LEVEL_0 = SOURCE_RELIGHT, /* Each later stage makes one more mip level. */
    SOURCE_STAGES = SOURCE_LEVEL_0 + MIP_LEVELS,
} SourceStage;

/* How one camera's frames are prepared. */
typedef struct Source {
    WeftImage results[SOURCE_STAGES]; /* descriptions, without a format where a stage is skipped */
    DemosaicSettings demosaic;
    DeviceRef curves;
} Source;

/* One camera's frame after each stage. A stage that is skipped repeats the last result. */
typedef struct SourceFrame {
    WeftImage results[SOURCE_STAGES];
    bool has_work[SOURCE_STAGES];
    unsigned levels;         /* a bit for each mip level that is made */
    bool flow_has_own_level; /* Nothing else reads the flow's level, which then needs only luma. */
} SourceFrame;

/* All cameras' frames of one moment, on the device. They lie in one block, since only so can an
 * OpenCL kernel reach any number of cameras. */
typedef struct FrameSet {
    SourceFrame *frames;
    DeviceRef memory;
    size_t bytes;
    WeftSpool *spool;         /* If this is set, the block lies there. */
    WarpCamera *host_cameras; /* pinned */
    DeviceRef cameras;        /* the kernels' table of cameras */
} FrameSet;

/* What a set that is loaded camera by camera holds. All zeros means everything. */
typedef struct FrameChoice {
    const bool *cameras; /* Unless this is NULL, the others must not be read. */
    bool is_for_model;   /* Only the levels that the rig model reads are kept. */
} FrameChoice;

/* How many bytes one camera adds to a set, and how many the rig model reads of it. */
typedef struct SourceBytes {
    size_t made, probed;
} SourceBytes;

/* Plans each camera's stages, and completes the plan's sources, probe levels and lenses. The view
 * sets the probe levels. */
WeftStatus sources_plan(Plan *plan, const RenderView *view, Source **sources, WeftError *error);

/* Returns whether two frames are the same pixels in memory, and are described alike. */
bool frames_are_one(const WeftImage *a, const WeftImage *a_described, const WeftImage *b,
                    const WeftImage *b_described);

/* The frame is taken to lie top-down in host memory. */
SourceBytes source_bytes(const Source *sources, const Plan *plan, const RenderView *view,
                         int camera);

void frame_set_plan(FrameSet *set, Plan *plan);
void frame_set_release(FrameSet *set, WeftDevice *device);

/* Returns how large the block must be for a choice. The set then holds nothing. */
size_t frame_set_bytes(FrameSet *set, const Source *sources, const Plan *plan,
                       const RenderView *view, const WeftImage *inputs, FrameChoice choice);

/* Uploads and prepares one camera after another, and trims the stitcher's spool after each. */
WeftStatus frame_set_load(FrameSet *set, const Source *sources, const Plan *plan,
                          const RenderView *view, const WeftImage *inputs, FrameChoice choice,
                          WeftError *error);

/* Finds room for the frames, and queues their upload. All work on the set's previous frames must
 * have finished. */
WeftStatus frame_set_upload(FrameSet *set, const Source *sources, const Plan *plan,
                            const RenderView *view, const WeftImage *inputs, WeftError *error);

/* Queues every stage after the upload. */
void frame_set_prepare(const FrameSet *set, const Source *sources, const Plan *plan);

/* Queues the upload of the table of cameras, with the colour gains of `gains`. */
void frame_set_upload_cameras(FrameSet *set, const Plan *plan, const WarpCamera *gains);

/* Returns the kernels' `frames` buffer, from which the table of cameras counts its offsets. */
static inline DeviceRef frame_set_base(const FrameSet *set) {
    return (DeviceRef){set->frames[0].results[SOURCE_LEVEL_0].planes[0].data, 0};
}

#endif
