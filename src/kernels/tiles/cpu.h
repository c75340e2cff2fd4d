/* Every CPU level runs the same source, which the compiler turns into that level's vector code. */
#ifndef WEFT_KERNELS_TILES_CPU_H
#define WEFT_KERNELS_TILES_CPU_H

#include "kernels/kernel.h"
#include "kernels/tiles/plan.h"

enum { PLANNED_TILES_A_JOB = 64, SURVEY_BATCH = 8 };

DECLARE_CPU_KERNEL(plan_tiles);

INLINE void plan_tiles_job(const KernelCall *call, int job) {
    const TilesArgs *args = call->args;
    u8 *const *buffers = call->buffers;
    const TilesData data = {(Tile *)buffers[TILES_TILES],
                            (Patch *)buffers[TILES_PATCHES],
                            (const Lens *)buffers[TILES_LENSES],
                            (const Roi *)buffers[TILES_ROIS],
                            buffers[TILES_WEIGHTS],
                            (const Bend *)buffers[TILES_FIELD],
                            buffers[TILES_ABSENT]};
    const i32 end = imin((job + 1) * PLANNED_TILES_A_JOB, args->render.tile_count);
    for (i32 first = job * PLANNED_TILES_A_JOB; first < end; first += SURVEY_BATCH) {
        const i32 count = imin(SURVEY_BATCH, end - first);
        Points rays[SURVEY_BATCH], grid_samples[SURVEY_BATCH];
        if (args->is_new_view)
            survey_tiles(args, data.lenses, first, count, data.tiles + first, rays, grid_samples);
        for (i32 at = 0; at < count; at++)
            plan_tile(args, data, first + at, &rays[at]);
    }
}

#endif
