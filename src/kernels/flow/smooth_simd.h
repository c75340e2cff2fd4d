/* Smoothing a run of nodes at a time. Their fields are first taken apart into arrays, over which
 * the compiler turns the definition into vector code. */
#ifndef WEFT_KERNELS_FLOW_SMOOTH_SIMD_H
#define WEFT_KERNELS_FLOW_SMOOTH_SIMD_H

#include "kernels/flow/smooth.h"

enum { NODE_RUN = 128, NODE_GROUP = 16, LONGEST_STEP = 4 << MOST_FLOW_LEVEL };

typedef struct NodeRun {
    i16 x[NODE_RUN + 2 * LONGEST_STEP], y[NODE_RUN + 2 * LONGEST_STEP];
    i16 trust[NODE_RUN + 2 * LONGEST_STEP];
} NodeRun;

typedef struct MatchRun {
    i16 flow[2][NODE_RUN], weights[3][NODE_RUN], trust[NODE_RUN], straightness[NODE_RUN];
} MatchRun;

INLINE void put_node(NodeRun *restrict run, i32 at, const Node *restrict node) {
    run->x[at] = node->flow[0];
    run->y[at] = node->flow[1];
    run->trust[at] = node->trust;
}

INLINE Node node_in(const NodeRun *run, i32 at) {
    return (Node){{run->x[at], run->y[at]}, run->trust[at], 0};
}

/* The columns may reach past both ends of the strip. */
INLINE void unpack_nodes(const Node *nodes, const Strip *strip, i32 first, i32 row, i32 count,
                         NodeRun *restrict run) {
    const i32 left = imin(imax(-first, 0), count);
    const i32 right = iclamp(strip->width / NODE - first, left, count);
    const Node *line = nodes + node_index(strip, 0, row);
    for (i32 at = 0; at < left; at++)
        put_node(run, at, &nodes[node_index(strip, first + at, row)]);
    for (i32 at = left; at < right; at++)
        put_node(run, at, &line[(i64)first + at]);
    for (i32 at = right; at < count; at++)
        put_node(run, at, &nodes[node_index(strip, first + at, row)]);
}

INLINE void unpack_matches(const Match *restrict matches, i32 count, MatchRun *restrict run) {
    for (i32 at = 0; at < count; at++) {
        run->flow[0][at] = matches[at].flow[0];
        run->flow[1][at] = matches[at].flow[1];
        FULL_UNROLL
        for (i32 entry = 0; entry < 3; entry++)
            run->weights[entry][at] = matches[at].weights[entry];
        run->trust[at] = matches[at].trust;
    }
}

/* `stage` is FLOW_SMOOTH or FLOW_RELAX, and `count` is at most NODE_RUN. */
INLINE void filter_nodes(i32 stage, const FlowArgs *args, const FlowData data, const Strip *strip,
                         i32 first, i32 row, i32 count) {
    const i32 step = args->step, padded = (count + NODE_GROUP - 1) & -NODE_GROUP;
    const i32 index = node_index(strip, first, row);
    NodeRun rows[3], results;
    MatchRun matches = {0};
    NO_UNROLL
    for (i32 down = 0; down < 3; down++)
        unpack_nodes(data.nodes + args->from, strip, first - step, row + (down - 1) * step,
                     padded + 2 * step, &rows[down]);
    if (args->has_matches && stage == FLOW_SMOOTH)
        unpack_matches(data.matches + index, count, &matches);
    for (i32 at = 0; stage == FLOW_RELAX && at < count; at++)
        matches.straightness[at] = data.matches[index + at].straightness;
    for (i32 at = 0; at < padded; at++) {
        Node taps[9];
        FULL_UNROLL
        for (i32 tap = 0; tap < 9; tap++)
            taps[tap] = node_in(&rows[tap / 3], at + tap % 3 * step);
        const Match match = {
            {matches.flow[0][at], matches.flow[1][at]},
            {matches.weights[0][at], matches.weights[1][at], matches.weights[2][at]},
            .trust = matches.trust[at]};
        const Node node = stage == FLOW_SMOOTH ? smoothed_node(args, taps, match)
                                               : relaxed_node(args, taps, matches.straightness[at]);
        put_node(&results, at, &node);
    }
    Node *target = data.nodes + args->to + index;
    for (i32 at = 0; at < count; at++) {
        target[at].flow[0] = results.x[at];
        target[at].flow[1] = results.y[at];
        target[at].trust = results.trust[at];
        target[at].age = 0;
    }
}

#endif
