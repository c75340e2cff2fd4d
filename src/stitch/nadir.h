/* A picture that is laid over the nadir of each view, after it is drawn. */
#ifndef WEFT_STITCH_NADIR_H
#define WEFT_STITCH_NADIR_H

#include "stitch/plan.h"
#include "stitch/render_view.h"

/* Where the picture lies in one view. */
typedef struct NadirPlacement {
    RenderView view;       /* Its faces' rays look at the picture along z. */
    Box boxes[MOST_FACES]; /* In each face, the picture lies within these pixels. */
} NadirPlacement;

typedef struct Nadir {
    Arena arena;
    DeviceRef texture; /* Without one, there is no picture. */
    DeviceRef layer;   /* The picture as it lies in `last`. A still has none. */
    int level_count;
    double half_size[2]; /* at a distance of 1 */
    NadirPlacement last;
} Nadir;

/* Queues the laying of the picture over `output`, which shows `view`. `to_rig` takes the level
 * world to the rig. With `is_main` the output is the stitcher's first, whose next frame is likely
 * to have the picture in the same place. */
void nadir_draw(Nadir *nadir, const Plan *plan, const RenderView *view, const Matrix3 *to_rig,
                bool is_main, const WeftImage *output);

#endif
