/* The stages that have vector code of their own for a run of items. */
#ifndef WEFT_KERNELS_FLOW_RUNS_SIMD_H
#define WEFT_KERNELS_FLOW_RUNS_SIMD_H

#include "kernels/flow/follow_simd.h"
#include "kernels/flow/smooth_simd.h"
#include "kernels/flow/stages.h"
#include "kernels/flow/strip_simd.h"
#include "kernels/flow/warp_simd.h"

INLINE i32 sample_run(const FlowArgs *args, const FlowData data, const Strip *strip, i32 row,
                      i32 first, i32 count) {
    const WarpCamera *source = strip_source(args, data, strip, row >= corner_rows(strip));
    const i64 bytes = (i64)source->heights[0] * iabs(source->strides[0]);
    if (args->source.bits != 8 || args->source.steps[0] != 1 || source->color.is_rgb || bytes >> 31)
        return 0;
    count = imin(count, SQUARE_RUN);
    sample_squares(args, data, strip, source, first, row, count);
    return count;
}

INLINE i32 detail_run(const FlowArgs *args, const FlowData data, const Strip *strip, i32 row,
                      i32 first, i32 count) {
    const i32 rows = strip->height + 2 * DETAIL_PAD, side = row >= rows;
    const i32 start = strip_pixel(strip, side, first - DETAIL_PAD, row - side * rows - DETAIL_PAD);
    if (count < LANES16)
        return 0;
    count = imin(count, DETAIL_RUN);
    find_details(data.luma + start, strip->stride, count, data.details + args->details + start);
    return count;
}

/* Does up to `count` items of a row from column `first` on, and returns how many. If that is 0, the
 * definition has to serve. */
INLINE i32 flow_run(i32 stage, const FlowArgs *args, const FlowData data, const Strip *strip,
                    i32 row, i32 first, i32 count) {
    if (stage == FLOW_SAMPLE)
        return sample_run(args, data, strip, row, first, count);
    if (stage == FLOW_DETAIL)
        return detail_run(args, data, strip, row, first, count);
    if (stage == FLOW_WARP) {
        count = imin(count, WARP_RUN);
        warp_pixels(args, data, strip, first - stage_pad(stage), row - stage_pad(stage), count);
        return count;
    }
    if (stage == FLOW_FOLLOW) {
        count = imin(count, FOLLOWED_RUN);
        return follow_nodes(args, data, strip, first, row, count) ? count : 0;
    }
    if ((stage != FLOW_SMOOTH && stage != FLOW_RELAX) || args->step > LONGEST_STEP)
        return 0;
    count = imin(count, NODE_RUN);
    filter_nodes(stage, args, data, strip, first, row, count);
    return count;
}

#endif
