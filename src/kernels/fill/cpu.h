/* Every CPU level runs the same source, which the compiler turns into that level's vector code. */
#ifndef WEFT_KERNELS_FILL_CPU_H
#define WEFT_KERNELS_FILL_CPU_H

#include "kernels/fill/coverage.h"
#include "kernels/fill/smooth.h"
#include "kernels/kernel.h"

enum { FILL_ITEMS_A_JOB = 32 };

DECLARE_CPU_KERNEL(coverage);
DECLARE_CPU_KERNEL(fill);

INLINE void coverage_job(const KernelCall *call, int job) {
    const RenderArgs *args = call->args;
    const ComposeInputs in = {.lenses = (const Lens *)call->buffers[COVERAGE_LENSES],
                              .tiles = (const Tile *)call->buffers[COVERAGE_TILES],
                              .patches = (const Patch *)call->buffers[COVERAGE_PATCHES]};
    const i32 end = imin((job + 1) * FILL_ITEMS_A_JOB, args->tile_count);
    for (i32 index = job * FILL_ITEMS_A_JOB; index < end; index++)
        cover_rows(args, in, index, 0, TILE, (TileCoverage *)call->buffers[COVERAGE_FOUND] + index);
}

/* The items of a stage are groups of samples, or tiles. */
INLINE i32 fill_item_count(const FillArgs *args) {
    return args->stage == FILL_GATHER ? args->group_count : args->tile_count;
}

INLINE void fill_job(const KernelCall *call, int job) {
    const FillArgs args = *(const FillArgs *)call->args;
    u8 *const *buffers = call->buffers;
    const Planes planes = {
        {buffers[FILL_PICTURE], buffers[FILL_PICTURE + 1], buffers[FILL_PICTURE + 2]}};
    SampleGroup *groups = (SampleGroup *)buffers[FILL_SAMPLES];
    const i32 end = imin((job + 1) * FILL_ITEMS_A_JOB, fill_item_count(&args));
    for (i32 index = job * FILL_ITEMS_A_JOB; index < end; index++) {
        if (args.stage == FILL_GATHER) {
            for (i32 lane = 0; lane < SAMPLE_LANES; lane++)
                gather_sample(&args, &groups[index], lane,
                              (const OutlinePixel *)buffers[FILL_PIXELS], planes);
            continue;
        }
        const Tile *tile = (const Tile *)buffers[FILL_TILES] + index;
        const TileCoverage *coverage = (const TileCoverage *)buffers[FILL_COVERAGE] + index;
        TileColors *colors = (TileColors *)buffers[FILL_COLORS] + index;
        if (!has_gaps(coverage))
            continue;
        if (args.stage == FILL_MIX)
            mix_points(&args, groups, tile, 0, FILL_POINTS, colors);
        for (i32 y = 0; args.stage == FILL_PAINT && y < tile->pixels.height; y++)
            paint_row(&args.layout, tile->pixels, coverage, colors, planes, y);
    }
}

#endif
