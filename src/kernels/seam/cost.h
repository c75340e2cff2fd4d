/* Defines the cost of each step of a seam, for every device. The code has no branches, so that the
 * compiler vectorises the loop over a chunk. */
#ifndef WEFT_KERNELS_SEAM_COST_H
#define WEFT_KERNELS_SEAM_COST_H

#include "kernels/edges/magnitude.h"
#include "kernels/seam/args.h"

enum {
    /* A cell's mismatch is the weighted sum of the layers' differences in colour and gradient. */
    COLOR_WEIGHT = 5,
    GRADIENT_WEIGHT = 9,
    /* So is what each cell's fourth byte lacks of 255, which keeps seams off a lens's dark rim. */
    PENALTY_WEIGHT = 2,
    /* Motion is measured from 0 to this. */
    MAX_MOTION = 255,
    /* A change of colour over time of up to this, summed over the components, is noise. */
    NOISE_THRESHOLD = 18,
    /* A larger change is multiplied by this to give motion. */
    CHANGE_GAIN = 6,
    /* Motion is capped at the mismatch shifted right by this, as a seam can safely cross a
     * moving thing on which the layers agree. If the rig moves, only half of the excess over
     * SUBJECT_MISMATCH counts. */
    MOTION_CAP_SHIFT = 1,
    /* In each frame, the last frame's motion is shifted right by this and serves as a floor. */
    MOTION_DECAY_SHIFT = 1,
    /* Slightly misaligned texture has a mismatch of up to this. In a first frame, the excess over
     * it, shifted right by SUBJECT_SHIFT, counts as motion. */
    SUBJECT_MISMATCH = 400,
    SUBJECT_SHIFT = 3,
    /* Shading and flare leave a mean difference of up to this, summed over the components. The
     * excess, times LASTING_GAIN, is the lasting mismatch. */
    LASTING_THRESHOLD = 24,
    LASTING_GAIN = 3,
    MEAN_ONE = 128, /* The mean differences are in fixed point. */
    /* The code is specialised for this reach, which is the default. */
    USUAL_REACH = 2,
};

/* This bit mask makes the colour of a cell in the overlap nonzero, even if it is black. */
#define INSIDE_MARK (1u << 24)

typedef struct CostPlanes {
    GLOBAL const i32 *sources;
    GLOBAL const u32 *cells;
    GLOBAL const u8 *kinds;
    GLOBAL u32 *colors[2];    /* The two layers' colours, or 0 outside the overlap. */
    GLOBAL u32 *reference[2]; /* The colours as they were when they last changed. */
    GLOBAL u16 *mismatch;
    GLOBAL const u16 *off_centre_cost; /* The host fills this in once. */
    GLOBAL u8 *motion, *lasting;
    GLOBAL u8 *motion_rows, *lasting_rows; /* These are dilated along the rows only. */
    GLOBAL u8 *lasting_cost;
    GLOBAL i16 *mean_differences[3];
    /* The costs of the steps right and down from each cell's top-left corner. */
    GLOBAL u16 *steps[2];
    GLOBAL u8 *motion_cost, *change;
} CostPlanes;

INLINE CostPlanes cost_planes(i64 count, GLOBAL const u8 *sources, GLOBAL const u8 *cells,
                              GLOBAL const u8 *kinds, GLOBAL u8 *work, GLOBAL u8 *results) {
    GLOBAL u32 *colors = (GLOBAL u32 *)(work + COLOR_PLANES * count);
    GLOBAL u32 *reference = (GLOBAL u32 *)(work + REFERENCE_PLANES * count);
    GLOBAL i16 *means = (GLOBAL i16 *)(work + MEAN_PLANES * count);
    GLOBAL u16 *steps = (GLOBAL u16 *)(results + STEP_PLANES * count);
    const CostPlanes planes = {(GLOBAL const i32 *)sources,
                               (GLOBAL const u32 *)cells,
                               kinds,
                               {colors, colors + count},
                               {reference, reference + count},
                               (GLOBAL u16 *)(work + MISMATCH_PLANE * count),
                               (GLOBAL const u16 *)(work + OFF_CENTRE_PLANE * count),
                               work + MOTION_PLANE * count,
                               work + LASTING_PLANE * count,
                               work + MOTION_ROWS_PLANE * count,
                               work + LASTING_ROWS_PLANE * count,
                               work + LASTING_COST_PLANE * count,
                               {means, means + count, means + 2 * count},
                               {steps, steps + count},
                               results + MOTION_COST_PLANE * count,
                               results + CHANGE_PLANE * count};
    return planes;
}

INLINE i32 color_distance(u32 a, u32 b) {
    return iabs((i32)(a & 255) - (i32)(b & 255)) + iabs((i32)(a >> 8 & 255) - (i32)(b >> 8 & 255)) +
           iabs((i32)(a >> 16 & 255) - (i32)(b >> 16 & 255));
}

INLINE void gather_cell(const CostPlanes planes, i64 source, i64 at) {
    const u32 inside = planes.kinds[at] == CELL_INSIDE ? ~0u : 0;
    planes.colors[0][at] = (planes.cells[planes.sources[source]] | INSIDE_MARK) & inside;
    planes.colors[1][at] = (planes.cells[planes.sources[source + CHUNK]] | INSIDE_MARK) & inside;
}

/* Colours are compared with a reference and not with the last frame, so that a slow change
 * accumulates until it passes the noise threshold. */
INLINE void detect_change(const CostArgs args, const CostPlanes planes, i64 at) {
    i32 largest = 0;
    UNROLL
    for (i32 side = 0; side < 2; side++) {
        const u32 color = planes.colors[side][at], reference = planes.reference[side][at];
        const i32 change = color_distance(color, reference);
        planes.reference[side][at] =
            (change > NOISE_THRESHOLD) | !args.has_last_frame ? color : reference;
        largest = imax(largest, change);
    }
    planes.change[at] =
        (u8)(largest > NOISE_THRESHOLD ? imin(CHANGE_GAIN * largest, MAX_MOTION) : 0);
}

INLINE i32 luma_or(u32 color, i32 otherwise) {
    return color ? (i32)(color & 255) : otherwise;
}

/* Returns the Sobel magnitude of luma. A neighbour outside the overlap counts as the cell
 * itself. */
INLINE i32 gradient_at(GLOBAL const u32 *at, i64 stride) {
    const i32 own = (i32)(*at & 255);
    const i32 rising = luma_or(at[1 - stride], own) - luma_or(at[stride - 1], own);
    const i32 falling = luma_or(at[stride + 1], own) - luma_or(at[-stride - 1], own);
    return sobel_magnitude(falling + rising + 2 * (luma_or(at[1], own) - luma_or(at[-1], own)),
                           falling - rising +
                               2 * (luma_or(at[stride], own) - luma_or(at[-stride], own)));
}

/* The lasting mismatch marks near things that keep their place in the picture, such as the vehicle
 * that carries the rig. It comes from the layers' mean difference over time, in which the passing
 * scenery cancels out. It counts only if the rig moves: otherwise a seam may cross what stays in
 * order to avoid what moves. */
INLINE void update_lasting(const CostArgs args, const CostPlanes planes, i64 at) {
    i32 distance = 0;
    UNROLL
    for (i32 component = 0; component < 3; component++) {
        const i32 now = (i32)(planes.colors[0][at] >> 8 * component & 255) -
                        (i32)(planes.colors[1][at] >> 8 * component & 255);
        const i32 before = planes.mean_differences[component][at];
        const i32 mean = before + ((now * MEAN_ONE - before) * args.mean_share >> MEAN_SHARE_BITS);
        planes.mean_differences[component][at] = (i16)mean;
        distance += iabs(mean);
    }
    planes.lasting[at] =
        (u8)iclamp(LASTING_GAIN * (distance / MEAN_ONE - LASTING_THRESHOLD), 0, MAX_MOTION);
}

/* Computes a cell's mismatch and its motion. Motion marks subjects: things that both change over
 * time and differ between the layers. With no earlier frame, a large mismatch marks them instead,
 * so that a seam does not pass between the two layers' images of one subject. */
INLINE void compare_cell(const CostArgs args, const CostPlanes planes, i64 stride, i64 at) {
    const u32 first = planes.colors[0][at];
    const i32 mismatch = COLOR_WEIGHT * color_distance(first, planes.colors[1][at]) +
                         GRADIENT_WEIGHT * iabs(gradient_at(planes.colors[0] + at, stride) -
                                                gradient_at(planes.colors[1] + at, stride));
    const i32 penalty = PENALTY_WEIGHT * (i32)((~first >> 24) + (~planes.colors[1][at] >> 24));
    /* The off-centre cost is 0 outside the overlap, and a load under a condition is not vectorised.
     */
    planes.mismatch[at] =
        (u16)((first ? mismatch + penalty : args.outside) + planes.off_centre_cost[at]);
    const i32 decayed = (planes.motion[at] >> MOTION_DECAY_SHIFT) * args.has_last_motion;
    const i32 cap =
        (mismatch - SUBJECT_MISMATCH * args.rig_moves) >> (MOTION_CAP_SHIFT + args.rig_moves);
    const i32 moving = imax(imin(planes.change[at], cap), decayed);
    const i32 differing = iclamp((mismatch - SUBJECT_MISMATCH) >> SUBJECT_SHIFT, 0, MAX_MOTION);
    planes.motion[at] = (u8)(differing + (moving - differing) * args.has_last_frame);
}

/* Dilates a plane along one axis, with a linear falloff. The cone is centred on the cell, or on its
 * top-left corner, where steps start. A seam that squeezes past a vehicle needs the corner, or else
 * one border of the overlap would be cheaper than the other. */
INLINE u8 dilate_at(GLOBAL const u8 *at, i64 step, i32 on_corner) {
    u8 dilated = 0;
    UNROLL
    for (i32 away = 0; away <= MOTION_RADIUS; away++) {
        const u8 before = at[-(away + on_corner) * step], after = at[away * step],
                 loss = (u8)(away * MOTION_FALLOFF);
        const u8 larger = before > after ? before : after;
        const u8 left = (u8)((larger > loss ? larger : loss) - loss);
        dilated = left > dilated ? left : dilated;
    }
    return dilated;
}

/* Returns the cost of the step between the cells `at - across` and `at`. Steps along the panorama's
 * outline or a pole are free, so that a seam's end can slide there. */
INLINE u16 step_cost(const CostArgs args, const CostPlanes planes, i32 reach, i64 at, i64 across,
                     i32 length, i32 subject_cost) {
    i32 sum = 0;
    for (i32 away = 0; away < reach; away++)
        sum += planes.mismatch[at + away * across] + planes.mismatch[at - (away + 1) * across];
    const i32 mean = (i32)((u32)sum / (u32)(2 * reach));
    const i32 cost = imin(mean + args.constant_cost + MOTION_WEIGHT * subject_cost, MAX_STEP_COST);
    const i32 kinds = planes.kinds[at] | planes.kinds[at - across];
    const i32 weighted = imax(cost * length / LENGTH_ONE, 1);
    return (u16)(!(kinds & CELL_INSIDE) ? NO_STEP : kinds & CELL_VOID ? 0 : weighted);
}

INLINE void store_step_costs(const CostArgs args, const CostPlanes planes, const Chunk chunk,
                             i32 reach, i64 at) {
    const i32 subject_cost = planes.motion_cost[at] + planes.lasting_cost[at] * args.rig_moves;
    planes.steps[0][at] =
        step_cost(args, planes, reach, at, chunk.stride, chunk.length, subject_cost);
    planes.steps[1][at] = step_cost(args, planes, reach, at, 1, LENGTH_ONE, subject_cost);
}

/* Runs one stage on `count` cells of a chunk, starting at its cell `first`. */
INLINE void cost_stage(const CostArgs args, const CostPlanes planes, const Chunk chunk, i32 index,
                       i32 first, i32 count) {
#define EACH_CELL INDEPENDENT for (i64 at = start; at < start + count; at++)
    const i64 start = chunk.start + first, sources = 2 * (i64)index * CHUNK - chunk.start;
    if (args.stage == STAGE_GATHER) {
        EACH_CELL gather_cell(planes, sources + at, at);
        if (args.has_motion_cost)
            EACH_CELL detect_change(args, planes, at);
    } else if (args.stage == STAGE_MISMATCH) {
        EACH_CELL compare_cell(args, planes, chunk.stride, at);
        if (args.has_motion_cost)
            EACH_CELL update_lasting(args, planes, at);
    } else if (args.stage == STAGE_DILATE) {
        EACH_CELL planes.motion_rows[at] = dilate_at(planes.motion + at, 1, false);
        if (args.rig_moves)
            EACH_CELL planes.lasting_rows[at] = dilate_at(planes.lasting + at, 1, true);
    } else {
        if (args.has_motion_cost)
            EACH_CELL planes.motion_cost[at] =
                dilate_at(planes.motion_rows + at, chunk.stride, false);
        if (args.rig_moves)
            EACH_CELL planes.lasting_cost[at] =
                dilate_at(planes.lasting_rows + at, chunk.stride, true);
        if (args.reach == USUAL_REACH)
            EACH_CELL store_step_costs(args, planes, chunk, USUAL_REACH, at);
        else
            EACH_CELL store_step_costs(args, planes, chunk, args.reach, at);
    }
#undef EACH_CELL
}

#endif
