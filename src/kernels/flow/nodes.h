/* Reading a field of nodes, and warping strips by it: the definition, shared by every device. */
#ifndef WEFT_KERNELS_FLOW_NODES_H
#define WEFT_KERNELS_FLOW_NODES_H

#include "kernels/flow/strip.h"

typedef struct Vector2 {
    float x, y;
} Vector2;

/* Solves the symmetric system (xx xy; xy yy) v = (x; y), which must be positive definite. */
INLINE Vector2 solve_pair(float xx, float xy, float yy, float x, float y) {
    const float inverse = real_inverse(xx * yy - xy * xy);
    const Vector2 solution = {(yy * x - xy * y) * inverse, (xx * y - xy * x) * inverse};
    return solution;
}

/* A place in a strip, with the second camera's share there in 256ths. */
typedef struct Site {
    i32 x, y, share;
} Site;

/* The middle of a node, on a lattice with this spacing. */
INLINE Site node_site(const Strip *strip, i32 spacing, i32 column, i32 row) {
    const i32 y = row * spacing + spacing / 2;
    const Site site = {column * spacing + spacing / 2, y,
                       real_round(256 * share_at(strip, (float)y))};
    return site;
}

/* The index of a node in a field. The nearest one stands for any that is outside the strip. */
INLINE i32 node_index(const Strip *strip, i32 column, i32 row) {
    const i32 columns = strip->width / NODE;
    return strip->first_node + iclamp(row, 0, strip->height / NODE - 1) * columns +
           iclamp(wrap_column(strip, columns, column), 0, columns - 1);
}

/* Rounds a flow to whole pixels of a level. */
INLINE i32 whole_pixels(i32 flow, i32 level) {
    return (flow + (FLOW_ONE << level >> 1)) >> (FLOW_BITS + level);
}

/* The trust that a match lends to its neighbours. An edge that runs along the baseline matches at
 * any disparity, and so lends none. */
INLINE i32 lent_trust(const Match match) {
    return imin(match.trust, 4 * match.weights[2] * FULL_TRUST / MATCH_WEIGHT_ONE);
}

INLINE i32 flow_size(i32 x, i32 y) {
    return imax(iabs(x), iabs(y));
}

INLINE i32 flow_distance(const Node a, const Node b) {
    return flow_size(a.flow[0] - b.flow[0], a.flow[1] - b.flow[1]);
}

INLINE i16 as_flow(float flow) {
    return (i16)real_round(real_limit_size(flow, 32000));
}

/* The weight of one of the four nodes round a place, which also turns its flow into pixels. */
INLINE float node_weight(i32 tap, float across, float down) {
    return (tap % 2 ? across : 1 - across) * (tap / 2 ? down : 1 - down) * (1.0f / FLOW_ONE);
}

/* The flow in pixels of level 0, at a place that is given in the strip's own nodes. */
INLINE Vector2 flow_at(GLOBAL const Node *nodes, const Strip *strip, float x, float y) {
    const i32 column = real_floor(x), row = real_floor(y);
    const float across = x - (float)column, down = y - (float)row;
    Vector2 flow = {0, 0};
    FULL_UNROLL
    for (i32 tap = 0; tap < 4; tap++) {
        const Node node = nodes[node_index(strip, column + tap % 2, row + tap / 2)];
        const float weight = node_weight(tap, across, down);
        flow.x += weight * (float)node.flow[0];
        flow.y += weight * (float)node.flow[1];
    }
    return flow;
}

enum { WARP_BITS = 5, WARP_STEPS = 1 << WARP_BITS };

INLINE float pixel_in_nodes(i32 pixel) {
    return ((float)pixel + 0.5f) * (1.0f / NODE) - 0.5f;
}

/* How many WARP_STEPS one side's picture moves in a row, for each pixel of flow. */
INLINE float warp_scale(const FlowArgs *args, const Strip *strip, i32 side, i32 y) {
    return (share_at(strip, (float)y + 0.5f) - (float)side) * (float)(WARP_STEPS >> args->level);
}

/* The place that a pixel reads, in WARP_STEPS of a pixel. */
INLINE i32 warped(i32 pixel, float flow, float scale) {
    return pixel * WARP_STEPS + real_round(flow * scale);
}

/* The index of the upper left of the four details round such a place. */
INLINE i32 detail_corner(const Strip *strip, i32 side, i32 x, i32 y) {
    const i32 last = STRIP_PAD - 2;
    const i32 left =
        iclamp(wrap_column(strip, strip->width, x >> WARP_BITS), -STRIP_PAD, strip->width + last);
    return strip_pixel(strip, side, left, iclamp(y >> WARP_BITS, -STRIP_PAD, strip->height + last));
}

INLINE i16 mix_details(i32 upper_left, i32 upper_right, i32 lower_left, i32 lower_right, i32 x,
                       i32 y) {
    const i32 across = x & (WARP_STEPS - 1), down = y & (WARP_STEPS - 1);
    const i32 upper = upper_left * (WARP_STEPS - across) + upper_right * across;
    const i32 lower = lower_left * (WARP_STEPS - across) + lower_right * across;
    const i32 sum = upper * (WARP_STEPS - down) + lower * down;
    return (i16)((sum + WARP_STEPS * WARP_STEPS / 2) >> 2 * WARP_BITS);
}

/* Brings to a pixel of both pictures the detail that the flow says belongs there. */
INLINE void warp_pixel(const FlowArgs *args, const FlowData data, const Strip *strip, i32 x,
                       i32 y) {
    const Vector2 flow =
        flow_at(data.nodes + args->from, strip, pixel_in_nodes(x), pixel_in_nodes(y));
    FULL_UNROLL
    for (i32 side = 0; side < 2; side++) {
        const float scale = warp_scale(args, strip, side, y);
        const i32 from_x = warped(x, flow.x, scale), from_y = warped(y, flow.y, scale);
        GLOBAL const i16 *upper =
            data.details + args->details + detail_corner(strip, side, from_x, from_y);
        GLOBAL const i16 *lower = upper + strip->stride;
        data.details[args->other_details + strip_pixel(strip, side, x, y)] =
            mix_details(upper[0], upper[1], lower[0], lower[1], from_x, from_y);
    }
}

#endif
