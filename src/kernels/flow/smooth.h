/* Smoothing the flow, so that doubtful nodes fall back on their neighbours and lines stay straight.
 * This is the definition, shared by every device. */
#ifndef WEFT_KERNELS_FLOW_SMOOTH_H
#define WEFT_KERNELS_FLOW_SMOOTH_H

#include "kernels/flow/nodes.h"

/* How much a fully trusted match counts beside the neighbours, along the baseline and across it. */
#define ALONG_WEIGHT 6.0f
#define ACROSS_WEIGHT 1.5f
/* A match that is this many pixels from its neighbours, for each node between them, counts half. */
#define OUTLIER_DISTANCE 1.5f

/* The flow may change by this much of a pixel from one pixel to the next. With less than
 * STEEP_TRUST it must be smoother. */
#define STEEPEST_SLOPE 0.35f
enum { STEEP_TRUST = 80 };

/* A node without trust counts this much, so that a lone match does not spread far. */
enum { UNMATCHED_WEIGHT = 4 };

/* Moves the neighbours' mean towards the node's own match, as far as that deserves. */
INLINE Vector2 pull_to_match(const FlowArgs *args, const Match match, Vector2 mean, i32 *trust) {
    const float x = (float)match.flow[0] - mean.x, y = (float)match.flow[1] - mean.y;
    const float limit = OUTLIER_DISTANCE * (float)(args->step * FLOW_ONE << args->level);
    const float kept = limit * limit * real_inverse(limit * limit + x * x + y * y);
    const float scale = kept * (1.0f / MATCH_WEIGHT_ONE);
    const float xx = scale * (float)match.weights[0], xy = scale * (float)match.weights[1];
    const float yy = scale * (float)match.weights[2];
    const Vector2 pull = solve_pair(xx + 1 / ACROSS_WEIGHT, xy, yy + 1 / ALONG_WEIGHT,
                                    xx * x + xy * y, xy * x + yy * y);
    mean.x += pull.x;
    mean.y += pull.y;
    *trust = imax(*trust / 2, (i32)(kept * (float)lent_trust(match)));
    return mean;
}

INLINE i32 binomial_weight(i32 tap) {
    return (2 - iabs(tap % 3 - 1)) * (2 - iabs(tap / 3 - 1));
}

/* One pass of a binomial filter with holes, in which each node counts by its trust. The taps are in
 * reading order. */
INLINE Node smoothed_node(const FlowArgs *args, const Node taps[9], const Match match) {
    i32 sums[2] = {0, 0}, total = 0;
    FULL_UNROLL
    for (i32 tap = 0; tap < 9; tap++) {
        const i32 weight = binomial_weight(tap) * (taps[tap].trust + UNMATCHED_WEIGHT);
        sums[0] += weight * taps[tap].flow[0];
        sums[1] += weight * taps[tap].flow[1];
        total += weight;
    }
    const float inverse = real_inverse((float)total);
    Vector2 flow = {(float)sums[0] * inverse, (float)sums[1] * inverse};
    i32 trust = total / 16 - UNMATCHED_WEIGHT;
    if (args->has_matches)
        flow = pull_to_match(args, match, flow, &trust);
    const Node node = {{as_flow(flow.x), as_flow(flow.y)}, (i16)trust, 0};
    return node;
}

/* One pass of the same filter, on only the part of each difference that is too steep. A jump in
 * depth would else fold the picture or put a kink in straight lines. It is spread out, and left to
 * the seam. */
INLINE Node relaxed_node(const FlowArgs *args, const Node taps[9], i32 straightness) {
    const Node own = taps[4];
    const i32 steepest = (i32)(STEEPEST_SLOPE * NODE * FLOW_ONE) * args->step << args->level;
    const i32 limit = steepest * imin(own.trust, STEEP_TRUST) / STEEP_TRUST;
    const i32 limit_along = limit * (FULL_TRUST - straightness) / FULL_TRUST;
    i32 sums[2] = {8, 8};
    FULL_UNROLL
    for (i32 tap = 0; tap < 9; tap++) {
        const i32 across = tap % 3 - 1, down = tap / 3 - 1;
        const i32 most = across && down ? limit * 3 / 2 : down ? limit : limit_along;
        FULL_UNROLL
        for (i32 axis = 0; axis < 2; axis++) {
            const i32 change = taps[tap].flow[axis] - own.flow[axis];
            sums[axis] += binomial_weight(tap) * (change - iclamp(change, -most, most));
        }
    }
    const Node node = {
        {(i16)(own.flow[0] + (sums[0] >> 4)), (i16)(own.flow[1] + (sums[1] >> 4))}, own.trust, 0};
    return node;
}

/* `stage` is FLOW_SMOOTH or FLOW_RELAX. */
INLINE void filter_node(i32 stage, const FlowArgs *args, const FlowData data, const Strip *strip,
                        i32 column, i32 row) {
    const i32 index = node_index(strip, column, row);
    Node taps[9];
    FULL_UNROLL
    for (i32 tap = 0; tap < 9; tap++)
        taps[tap] = data.nodes[args->from + node_index(strip, column + (tap % 3 - 1) * args->step,
                                                       row + (tap / 3 - 1) * args->step)];
    data.nodes[args->to + index] = stage == FLOW_SMOOTH
                                       ? smoothed_node(args, taps, data.matches[index])
                                       : relaxed_node(args, taps, data.matches[index].straightness);
}

#endif
