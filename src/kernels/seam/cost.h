/* The cost of each step: the definition, shared by every device. Nothing here branches, so that a
 * loop over a chunk becomes vector code. */
#ifndef WEFT_KERNELS_SEAM_COST_H
#define WEFT_KERNELS_SEAM_COST_H

#include "kernels/edges/magnitude.h"
#include "kernels/seam/args.h"

/* A change of colour up to this, summed over the components, is noise. */
enum { STILL_CHANGE = 18 };
/* Texture that is a little out of place gives up to this. */
enum { PLAIN_MISMATCH = 400 };

typedef struct CostPlanes {
    GLOBAL const i32 *sources;
    GLOBAL const u32 *cells;
    GLOBAL const u8 *kinds;
    GLOBAL u32 *colors[2];  /* of the two layers; 0 outside the overlap */
    GLOBAL u32 *settled[2]; /* what those were when they last changed */
    GLOBAL u16 *mismatch;
    GLOBAL u8 *change, *threat, *spread;
    GLOBAL u16 *steps[2]; /* from each cell's top-left corner: to the right, and down */
    GLOBAL u8 *danger;
} CostPlanes;

INLINE CostPlanes cost_planes(i64 count, GLOBAL const u8 *sources, GLOBAL const u8 *cells,
                              GLOBAL const u8 *kinds, GLOBAL u8 *work, GLOBAL u8 *results) {
    GLOBAL u32 *words = (GLOBAL u32 *)work;
    const CostPlanes planes = {(GLOBAL const i32 *)sources,
                               (GLOBAL const u32 *)cells,
                               kinds,
                               {words, words + count},
                               {words + 2 * count, words + 3 * count},
                               (GLOBAL u16 *)(work + 16 * count),
                               work + 18 * count,
                               work + 19 * count,
                               work + 20 * count,
                               {(GLOBAL u16 *)results, (GLOBAL u16 *)results + count},
                               results + 4 * count};
    return planes;
}

INLINE i32 color_distance(u32 a, u32 b) {
    return iabs((i32)(a & 255) - (i32)(b & 255)) + iabs((i32)(a >> 8 & 255) - (i32)(b >> 8 & 255)) +
           iabs((i32)(a >> 16 & 255) - (i32)(b >> 16 & 255));
}

INLINE void gather_cell(const CostPlanes planes, i64 source, i64 at) {
    const u32 inside = planes.kinds[at] == CELL_INSIDE ? ~0u : 0;
    planes.colors[0][at] = (planes.cells[planes.sources[source]] | 255u << 24) & inside;
    planes.colors[1][at] = (planes.cells[planes.sources[source + CHUNK]] | 255u << 24) & inside;
}

/* Slow change adds up until it counts. */
INLINE void notice_change(const CostArgs args, const CostPlanes planes, i64 at) {
    i32 most = 0;
    UNROLL
    for (i32 side = 0; side < 2; side++) {
        const u32 color = planes.colors[side][at], settled = planes.settled[side][at];
        const i32 change = color_distance(color, settled);
        planes.settled[side][at] = (change > STILL_CHANGE) | !args.earlier_frames ? color : settled;
        most = imax(most, change);
    }
    planes.change[at] = (u8)(most > STILL_CHANGE ? imin(6 * most, 255) : 0);
}

INLINE i32 lightness_or(u32 color, i32 otherwise) {
    return color ? (i32)(color & 255) : otherwise;
}

/* A neighbour outside the overlap counts as the cell itself. */
INLINE i32 gradient_at(GLOBAL const u32 *at, i64 stride) {
    const i32 own = (i32)(*at & 255);
    const i32 rising = lightness_or(at[1 - stride], own) - lightness_or(at[stride - 1], own);
    const i32 falling = lightness_or(at[stride + 1], own) - lightness_or(at[-stride - 1], own);
    return sobel_magnitude(
        falling + rising + 2 * (lightness_or(at[1], own) - lightness_or(at[-1], own)),
        falling - rising + 2 * (lightness_or(at[stride], own) - lightness_or(at[-stride], own)));
}

/* What both moves and differs between the layers is a subject, and fades over a few frames. With no
 * earlier frame, what differs much is: a seam must not slip between its two images. */
INLINE void compare_cell(const CostArgs args, const CostPlanes planes, i64 stride, i64 at) {
    const u32 first = planes.colors[0][at];
    const i32 mismatch = 5 * color_distance(first, planes.colors[1][at]) +
                         9 * iabs(gradient_at(planes.colors[0] + at, stride) -
                                  gradient_at(planes.colors[1] + at, stride));
    planes.mismatch[at] = (u16)(first ? mismatch : args.outside);
    const i32 lingering = (planes.threat[at] >> 1) * (args.earlier_frames > 1);
    const i32 moving = imax(imin(planes.change[at], mismatch >> 1), lingering);
    const i32 unlike = iclamp((mismatch - PLAIN_MISMATCH) >> 3, 0, 255);
    planes.threat[at] = (u8)(unlike + (moving - unlike) * (args.earlier_frames > 0));
}

INLINE u8 felt_at(GLOBAL const u8 *at, i64 step) {
    u8 felt = *at;
    UNROLL
    for (i32 away = 1; away <= DANGER_REACH; away++) {
        const u8 before = at[-away * step], after = at[away * step],
                 loss = (u8)(away * DANGER_SLOPE);
        const u8 larger = before > after ? before : after;
        const u8 left = (u8)((larger > loss ? larger : loss) - loss);
        felt = left > felt ? left : felt;
    }
    return felt;
}

/* The step that has the cells `at - across` and `at` at its sides. Along the panorama's outline,
 * and along a pole, a seam's end slides for nothing. */
INLINE u16 step_cost(const CostArgs args, const CostPlanes planes, i32 reach, i64 at, i64 across,
                     i32 length, i32 danger) {
    i32 sum = 0;
    for (i32 away = 0; away < reach; away++)
        sum += planes.mismatch[at + away * across] + planes.mismatch[at - (away + 1) * across];
    const i32 mean = (i32)((u32)sum / (u32)(2 * reach));
    const i32 cost = imin(mean + args.constant_cost + DANGER_COST * danger, MOST_STEP_COST);
    const i32 kinds = planes.kinds[at] | planes.kinds[at - across];
    const i32 weighted = imax(cost * length / WHOLE_LENGTH, 1);
    return (u16)(!(kinds & CELL_INSIDE) ? NO_STEP : kinds & CELL_VOID ? 0 : weighted);
}

INLINE void price_steps(const CostArgs args, const CostPlanes planes, const Chunk chunk, i32 reach,
                        i64 at) {
    const i32 danger = planes.danger[at];
    planes.steps[0][at] = step_cost(args, planes, reach, at, chunk.stride, chunk.length, danger);
    planes.steps[1][at] = step_cost(args, planes, reach, at, 1, WHOLE_LENGTH, danger);
}

#if defined(__clang__) || defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

/* One stage, for `count` cells of a chunk from its cell `first` on. */
INLINE void cost_stage(const CostArgs args, const CostPlanes planes, const Chunk chunk, i32 index,
                       i32 first, i32 count) {
#define EACH_CELL INDEPENDENT for (i64 at = start; at < start + count; at++)
    const i64 start = chunk.start + first, sources = 2 * (i64)index * CHUNK - chunk.start;
    if (args.stage == STAGE_GATHER) {
        EACH_CELL gather_cell(planes, sources + at, at);
        if (args.shuns_subjects)
            EACH_CELL notice_change(args, planes, at);
    } else if (args.stage == STAGE_MISMATCH) {
        EACH_CELL compare_cell(args, planes, chunk.stride, at);
    } else if (args.stage == STAGE_SPREAD) {
        EACH_CELL planes.spread[at] = felt_at(planes.threat + at, 1);
    } else {
        if (args.shuns_subjects)
            EACH_CELL planes.danger[at] = felt_at(planes.spread + at, chunk.stride);
        if (args.reach == 2)
            EACH_CELL price_steps(args, planes, chunk, 2, at);
        else
            EACH_CELL price_steps(args, planes, chunk, args.reach, at);
    }
#undef EACH_CELL
}

#endif
