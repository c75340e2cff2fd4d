/* Semi-global matching (Hirschmueller, 2008) along one axis, on every second node of a level. It
 * finds large disparities, and settles repeating and plain areas by their surroundings. This is the
 * definition, shared by every device. */
#ifndef WEFT_KERNELS_FLOW_SEARCH_H
#define WEFT_KERNELS_FLOW_SEARCH_H

#include "kernels/flow/patches.h"
#ifdef VECTOR_BYTES
#include "kernels/flow/lines_simd.h"
#endif

enum {
    UNMATCHED_COST = 64,
    /* What a path pays where the disparity changes by one pixel, by two, and by more. */
    STEP_PENALTY = 8,
    SLOPE_PENALTY = 22,
    JUMP_PENALTY = 112,
    /* A disparity pays 1 for each pixel that it lies from the expected one, up to these limits. */
    MOST_ALONG_PRIOR = 1,
    MOST_ACROSS_PRIOR = 8,
    /* On a strip that wraps, a path starts this many nodes early. */
    RUN_UP = 16,
    /* A match lies at most this many pixels beside a known epipolar line. */
    EPIPOLAR_SLACK = 1,
};

/* From here on, `lattice` is the strip at the next coarser level, whose nodes are searched. */
INLINE GLOBAL DisparityCosts *costs_of(const FlowArgs *args, const FlowData data,
                                       const Strip *lattice, i32 column, i32 row) {
    return data.volume +
           (i64)(node_index(lattice, column, row) - args->first_searched) * COSTS_A_NODE;
}

/* The flow that the search starts from. */
INLINE Node expected_flow(const FlowArgs *args, const FlowData data, i32 strip, i32 column,
                          i32 row) {
    const Node none = {{0, 0}, 0, 0};
    if (args->from == NO_INDEX)
        return none;
    const Strip source = data.strips[args->from_level * args->strip_count + strip];
    const i32 scale = 1 << (args->level + 1 - args->from_level);
    return data.nodes[args->from +
                      node_index(&source, column * scale + scale / 2, row * scale + scale / 2)];
}

/* A GPU finds each disparity's cost in a thread of its own, and the CPU all of a node's at once. */
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
enum { COSTS_AT_ONCE = 1 };
#else
enum { COSTS_AT_ONCE = DISPARITIES };
#endif

#define EACH_COST VECTORIZE for (i32 at = 0; at < COSTS_AT_ONCE; at++)

/* Which of the searched disparities is 0. Where none can be negative, the rest reach farther. */
INLINE i32 zero_disparity(const FlowArgs *args, const Strip *strip) {
    return args->axis && strip->has_epipole && strip->is_outward ? DISPARITIES / 8
                                                                 : DISPARITIES / 2;
}

/* Finds the costs of the disparities from number `first` on. */
INLINE void find_costs(const FlowArgs *args, const FlowData data, const Strip *strip,
                       const Epipolar line, const Node expected, const Site site, i32 first,
                       GLOBAL DisparityCosts *costs) {
    const i32 along = args->axis, across = 1 - along, lowest = first - zero_disparity(args, strip);
    const Disparity steps = to_epipolar(line, whole_pixels(expected.flow[0], args->level),
                                        whole_pixels(expected.flow[1], args->level));
    const i32 other = along ? steps.x : steps.y, usual = along * steps.y;
    const i32 slack = strip->has_epipole ? imin(args->slack, EPIPOLAR_SLACK) : args->slack;
    const i32 most_prior = along ? MOST_ALONG_PRIOR : MOST_ACROSS_PRIOR;
    float best[COSTS_AT_ONCE] = {0};
    NO_UNROLL
    for (i32 aside = other - slack; aside <= other + slack; aside++) {
#ifdef VECTOR_BYTES
        if (lie_in_lines(strip, site, along)) {
            compare_lines(data.details + args->details, strip, site, along, aside, lowest, best);
            continue;
        }
#endif
        PatchPair pairs[COSTS_AT_ONCE];
        i32 sums[COSTS_AT_ONCE][4];
        EACH_COST {
            const Disparity tried = from_epipolar(line, along * aside + across * (lowest + at),
                                                  along * (lowest + at) + across * aside);
            pairs[at] = find_patches(strip, site, tried.x, tried.y);
        }
        /* Each disparity is also tried half a pixel farther. */
        FULL_UNROLL
        for (i32 turn = 0; turn < 2; turn++) {
            EACH_COST correlate_patches(
                data.details + args->details, pairs[at], strip->stride,
                turn ? -(along != line.runs_along_x ? strip->stride : 1) : 0, sums[at]);
            EACH_COST best[at] = real_max(best[at], likeness_of(sums[at]));
        }
    }
    EACH_COST {
        const i32 disparity = lowest + at;
        const float doubt = doubt_of(strip, across * disparity, along * disparity);
        costs->of[first + at] =
            (u8)(UNMATCHED_COST -
                 imax((i32)(merit_of(best[at], QUARTER_LIKENESS, doubt) * UNMATCHED_COST), 0) +
                 imin(iabs(disparity - usual), most_prior));
    }
}

INLINE u8 least_byte(u8 a, u8 b) {
    return a < b ? a : b;
}

/* `sums` has two entries to spare at each end. Its least entry is 0, before and after. */
INLINE DisparityCosts extend_path(const DisparityCosts costs, u8 *sums) {
    DisparityCosts next;
    u8 least = 255;
    VECTORIZE
    for (i32 at = 0; at < DISPARITIES; at++) {
        const u8 step = (u8)(least_byte(sums[at + 1], sums[at + 3]) + STEP_PENALTY);
        const u8 slope = (u8)(least_byte(sums[at], sums[at + 4]) + SLOPE_PENALTY);
        next.of[at] = (u8)(costs.of[at] + least_byte(least_byte(sums[at + 2], JUMP_PENALTY),
                                                     least_byte(step, slope)));
        least = least_byte(least, next.of[at]);
    }
    VECTORIZE
    for (i32 at = 0; at < DISPARITIES; at++)
        sums[at + 2] = (u8)(next.of[at] - least);
    return next;
}

/* Sums the costs along one row or column, in one direction. Rows come first. */
INLINE void follow_path(const FlowArgs *args, const FlowData data, const Strip *lattice, i32 line,
                        i32 backwards) {
    const i32 columns = lattice->width / NODE, rows = lattice->height / NODE;
    const bool is_row = line < rows;
    const i32 length = is_row ? columns : rows;
    u8 sums[DISPARITIES + 4];
    VECTORIZE
    for (i32 at = 0; at < DISPARITIES + 4; at++)
        sums[at] = at < 2 || at >= DISPARITIES + 2 ? JUMP_PENALTY : 0;
    NO_UNROLL
    for (i32 step = is_row && lattice->wraps ? -RUN_UP : 0; step < length; step++) {
        const i32 place = backwards ? length - 1 - step : step;
        GLOBAL DisparityCosts *costs =
            costs_of(args, data, lattice, is_row ? place : line - rows, is_row ? line : place);
        costs[1 + 2 * is_row + backwards] = extend_path(costs[0], sums);
    }
}

INLINE void choose_disparity(const FlowArgs *args, const FlowData data, const Strip *lattice,
                             const Epipolar line, Node node, i32 column, i32 row) {
    GLOBAL const DisparityCosts *costs = costs_of(args, data, lattice, column, row);
    const DisparityCosts left = costs[1], right = costs[2], up = costs[3], down = costs[4];
    /* Of equal sums, the smaller disparity wins. */
    const i32 zero = zero_disparity(args, lattice);
    i32 best = 1 << 30;
    VECTORIZE
    for (i32 at = 0; at < DISPARITIES; at++)
        best = imin(best, (left.of[at] + right.of[at] + up.of[at] + down.of[at]) << 16 |
                              iabs(at - zero) << 8 | at);
    const i32 found = ((best & 255) - zero) * (FLOW_ONE << args->level);
    const Disparity before = to_epipolar(line, node.flow[0], node.flow[1]);
    const Disparity flow =
        from_epipolar(line, args->axis ? before.x : found, args->axis ? found : before.y);
    node.flow[0] = (i16)iclamp(flow.x, -32767, 32767);
    node.flow[1] = (i16)iclamp(flow.y, -32767, 32767);
    data.nodes[args->to + node_index(lattice, column, row)] = node;
}

#endif
