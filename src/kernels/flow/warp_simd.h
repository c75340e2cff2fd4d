/* Warping a run of a strip's pixels at a time. The loads are kept apart from the arithmetic, which
 * the compiler then turns into vector code. */
#ifndef WEFT_KERNELS_FLOW_WARP_SIMD_H
#define WEFT_KERNELS_FLOW_WARP_SIMD_H

#include "kernels/flow/nodes.h"

enum { WARP_RUN = 128 };

/* Each node's flow stands NODE times in a row, so that a pixel finds its nodes by its own index. */
typedef struct RepeatedFlows {
    float of[2][2][WARP_RUN + 3 * NODE]; /* by the row of nodes, and by the axis */
} RepeatedFlows;

INLINE void repeat_flows(const Node *nodes, const Strip *strip, i32 column, i32 row, i32 count,
                         RepeatedFlows *restrict flows) {
    for (i32 at = 0; at < count; at++)
        for (i32 down = 0; down < 2; down++) {
            const Node node = nodes[node_index(strip, column + at, row + down)];
            for (i32 copy = 0; copy < NODE; copy++) {
                flows->of[down][0][at * NODE + copy] = (float)node.flow[0];
                flows->of[down][1][at * NODE + copy] = (float)node.flow[1];
            }
        }
}

INLINE void find_flows(const Node *nodes, const Strip *strip, i32 first, i32 y, i32 count,
                       float flows[restrict 2][WARP_RUN]) {
    const i32 column = real_floor(pixel_in_nodes(first)), row = real_floor(pixel_in_nodes(y));
    const i32 skipped = first - column * NODE - NODE / 2;
    const float down = pixel_in_nodes(y) - (float)row;
    RepeatedFlows taps;
    repeat_flows(nodes, strip, column, row, (skipped + count - 1) / NODE + 2, &taps);
    for (i32 at = 0; at < count; at++) {
        const float x = pixel_in_nodes(first + at), across = x - (float)real_floor(x);
        Vector2 flow = {0, 0};
        FULL_UNROLL
        for (i32 tap = 0; tap < 4; tap++) {
            const float weight = node_weight(tap, across, down);
            flow.x += weight * taps.of[tap / 2][0][skipped + at + tap % 2 * NODE];
            flow.y += weight * taps.of[tap / 2][1][skipped + at + tap % 2 * NODE];
        }
        flows[0][at] = flow.x;
        flows[1][at] = flow.y;
    }
}

INLINE void warp_pixels(const FlowArgs *args, const FlowData data, const Strip *given, i32 first,
                        i32 y, i32 count) {
    const Strip strip = *given;
    const i16 *details = data.details + args->details;
    float flows[2][WARP_RUN];
    find_flows(data.nodes + args->from, &strip, first, y, count, flows);
    for (i32 side = 0; side < 2; side++) {
        const float scale = warp_scale(args, &strip, side, y);
        i32 xs[WARP_RUN], ys[WARP_RUN], corners[WARP_RUN], uppers[WARP_RUN], lowers[WARP_RUN];
        for (i32 at = 0; at < count; at++) {
            xs[at] = warped(first + at, flows[0][at], scale);
            ys[at] = warped(y, flows[1][at], scale);
            corners[at] = detail_corner(&strip, side, xs[at], ys[at]);
        }
        for (i32 at = 0; at < count; at++) {
            memcpy(&uppers[at], details + corners[at], sizeof(i32));
            memcpy(&lowers[at], details + corners[at] + strip.stride, sizeof(i32));
        }
        i16 *results = data.details + args->other_details + strip_pixel(&strip, side, first, y);
        for (i32 at = 0; at < count; at++)
            results[at] = mix_details((i16)uppers[at], uppers[at] >> 16, (i16)lowers[at],
                                      lowers[at] >> 16, xs[at], ys[at]);
    }
}

#endif
