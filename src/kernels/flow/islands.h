/* A thing that does not span its overlap needs no bend of its own, since a seam can go round it,
 * and such a bend would distort all that lies beside it. That holds for a near thing, for one that
 * moved between shots, and for a wrong match. So each column of nodes keeps the flow where a seam
 * would best pass, and as far from there as the flow goes on smoothly. This is the definition,
 * shared by every device. */
#ifndef WEFT_KERNELS_FLOW_ISLANDS_H
#define WEFT_KERNELS_FLOW_ISLANDS_H

#include "kernels/flow/nodes.h"

enum {
    /* A row is judged at this many nodes to each side, which lie two steps apart. */
    JUDGED_REACH = 3,
    /* Each of them pays its misfit, and these for each pixel: by which its flow differs from the
     * last one's, and of its flow. */
    CHANGE_COST = 24,
    SIZE_COST = 6,
    /* The row pays this for each step from the middle of the overlap. */
    OFF_MIDDLE_COST = 12,
    /* The flow goes on smoothly if it is within FIRST_GAP of its trend. For each node that is
     * passed over it may be GAP_GROWTH farther, up to half as far again. */
    FIRST_GAP = FLOW_ONE,
    GAP_GROWTH = FLOW_ONE / 8,
};

INLINE i32 row_cost(const FlowArgs *args, const FlowData data, const Strip *strip, i32 column,
                    i32 row) {
    const i32 shift = FLOW_BITS + args->level;
    i32 misfit = 0, flow = 0;
    Node last = {{0, 0}, 0, 0};
    FULL_UNROLL
    for (i32 away = -JUDGED_REACH; away <= JUDGED_REACH; away++) {
        const i32 index = node_index(strip, column + 2 * away * args->step, row);
        const Node node = data.nodes[args->from + index];
        misfit += data.matches[index].misfit;
        flow += SIZE_COST * flow_size(node.flow[0], node.flow[1]) +
                (away > -JUDGED_REACH) * CHANGE_COST * flow_distance(node, last);
        last = node;
    }
    const i32 off_middle = iabs(row - (i32)(strip->ramp_middle * (1.0f / NODE)));
    return misfit + ((flow >> shift) + OFF_MIDDLE_COST * off_middle) / args->step;
}

/* Goes from a row to one edge of the strip. A node that is passed over loses its match. */
INLINE void sweep_column(const FlowArgs *args, const FlowData data, const Strip *strip, i32 column,
                         i32 start, i32 direction) {
    Node last = data.nodes[args->from + node_index(strip, column, start)];
    /* An island starts with a ramp, so what replaces it is a mean of the nodes before. */
    Node mean = last;
    i32 trend[2] = {0, 0}, passed = 0;
    mean.trust = 0;
    NO_UNROLL
    for (i32 row = start; row >= 0 && row < strip->height / NODE; row += direction) {
        const i32 index = node_index(strip, column, row);
        const Node node = data.nodes[args->from + index];
        const i32 x = node.flow[0] - last.flow[0], y = node.flow[1] - last.flow[1];
        const bool is_near = iabs(row - start) <= 2;
        const i32 gap = (FIRST_GAP << is_near) + imin(GAP_GROWTH * passed, FIRST_GAP / 2);
        if (flow_size(x - trend[0], y - trend[1]) <= gap << args->level) {
            FULL_UNROLL
            for (i32 axis = 0; axis < 2; axis++) {
                trend[axis] += ((axis ? y : x) / (passed + 1) - trend[axis]) / (is_near ? 2 : 8);
                mean.flow[axis] = (i16)(mean.flow[axis] + (node.flow[axis] - mean.flow[axis]) / 8);
            }
            last = node;
            passed = 0;
        } else {
            const Match none = {{0, 0}, {0, 0, 0}, 0, data.matches[index].straightness, 0};
            data.matches[index] = none;
            passed++;
        }
        data.nodes[args->to + index] = passed ? mean : last;
    }
}

/* Choosing the row reads other columns' matches, and sweeping changes them. So they are two stages,
 * and the first leaves its choice in the column's top node of the field `to`. */
INLINE void choose_row(const FlowArgs *args, const FlowData data, const Strip *strip, i32 column) {
    i32 best = 0, least = 1 << 30;
    NO_UNROLL
    for (i32 row = 0; row < strip->height / NODE; row += args->step) {
        const i32 cost = row_cost(args, data, strip, column, row);
        best = cost < least ? row : best;
        least = imin(least, cost);
    }
    data.nodes[args->to + node_index(strip, column, 0)].age = (i16)best;
}

INLINE void drop_islands(const FlowArgs *args, const FlowData data, const Strip *strip,
                         i32 column) {
    const i32 start = data.nodes[args->to + node_index(strip, column, 0)].age;
    NO_UNROLL
    for (i32 direction = -1; direction <= 1; direction += 2)
        sweep_column(args, data, strip, column, start, direction);
}

#endif
