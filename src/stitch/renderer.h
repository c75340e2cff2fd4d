/* A renderer draws the rig model's present frame in any view. It keeps the tiles of the last view
 * that it drew, so a view that stays costs less than one that moves. */
#ifndef WEFT_STITCH_RENDERER_H
#define WEFT_STITCH_RENDERER_H

#include "stitch/model.h"

/* Start from zeros. */
typedef struct Renderer {
    DeviceRef memory;
    size_t bytes;
    DeviceRef tiles, patches;
    WeftImage target; /* what the warp writes, if the output needs a conversion from that */
    /* What the tiles were last planned for. The view is all zeros if they hold nothing. */
    RenderView view;
    i64 weights_version;
    int only_camera;
} Renderer;

/* No view of this size has more tiles. */
int most_tiles(int width, int height);

size_t renderer_bytes(const Plan *plan, int width, int height);

/* Makes room for every view of up to this size. No work that uses the renderer may be queued. */
WeftStatus renderer_reserve(Renderer *renderer, const Plan *plan, int width, int height,
                            WeftError *error);
void renderer_release(Renderer *renderer, WeftDevice *device);

/* Whether its tiles were last planned for this view. */
bool renderer_has_view(const Renderer *renderer, const RenderView *view);

/* Queues the first part of renderer_draw, which needs no frames. */
void renderer_plan_tiles(Renderer *renderer, const Plan *plan, const RigModel *model,
                         const RenderView *view, int only_camera);

/* Queues the drawing of a view into an output on the device. Unless `only_camera` is NO_INDEX, that
 * camera is drawn alone, with its gain but without blending. */
void renderer_draw(Renderer *renderer, const Plan *plan, const RigModel *model, const FrameSet *set,
                   const RenderView *view, int only_camera, const WeftImage *output);

/* Whether any camera sees any pixel of the view. This runs on the host. */
bool view_is_seen(const Plan *plan, const RenderView *view);

/* The arguments with which a view's tiles are planned for the model's last frame. */
TilesArgs renderer_args(const Plan *plan, const RigModel *model, const RenderView *view);

#endif
