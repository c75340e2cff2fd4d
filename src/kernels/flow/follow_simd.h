/* Following the flow for a run of nodes. Their windows are summed down the columns once, and then
 * along the row. */
#ifndef WEFT_KERNELS_FLOW_FOLLOW_SIMD_H
#define WEFT_KERNELS_FLOW_FOLLOW_SIMD_H

#include "kernels/flow/follow.h"

enum { FOLLOWED_RUN = 128, WINDOW_COLUMNS = FOLLOWED_RUN + 2 * WINDOW_REACH };

/* A run's columns, from WINDOW_REACH before it. */
typedef struct WindowColumns {
    i32 moving[WINDOW_COLUMNS], total[WINDOW_COLUMNS], trust[WINDOW_COLUMNS];
    /* The largest weighted urgency, for a node that is within URGENCY_REACH and one that is at it.
     */
    i32 urgencies[2][WINDOW_COLUMNS];
} WindowColumns;

/* The columns may reach past both ends of the strip. */
NOINLINE void copy_activities(const Activity *activities, const Strip *strip, i32 first, i32 row,
                              i32 count, Activity *restrict line) {
    const i32 left = imin(imax(-first, 0), count);
    const i32 right = iclamp(strip->width / NODE - first, left, count);
    memcpy(line + left, activities + node_index(strip, first + left, row),
           (size_t)(right - left) * sizeof *line);
    for (i32 at = 0; at < left; at++)
        line[at] = activities[node_index(strip, first + at, row)];
    for (i32 at = right; at < count; at++)
        line[at] = activities[node_index(strip, first + at, row)];
}

INLINE void sum_window_columns(const Activity *activities, const Strip *strip, i32 first, i32 row,
                               i32 count, WindowColumns *restrict columns) {
    const WindowRows window = window_rows(strip, row);
    Activity line[WINDOW_COLUMNS];
    for (i32 y = window.first; y <= window.last; y += 2) {
        copy_activities(activities, strip, first, y, count, line);
        for (i32 at = 0; at < count; at++) {
            const Motion sum = add_activity((Motion){0}, line[at]);
            columns->moving[at] += sum.moving;
            columns->total[at] += sum.total;
            columns->trust[at] += sum.trust;
        }
    }
    for (i32 y = -URGENCY_REACH; y <= URGENCY_REACH; y++) {
        copy_activities(activities, strip, first, row + y, count, line);
        for (i32 at = 0; at < count; at++) {
            i32 *near = &columns->urgencies[0][at], *far = &columns->urgencies[1][at];
            *near = imax(*near, line[at].urgency * urgency_weight(iabs(y)));
            *far = imax(*far, line[at].urgency * urgency_weight(URGENCY_REACH));
        }
    }
}

/* Whether enough of the nodes must move for the shared sums to pay. */
INLINE bool many_follow(const Node *found, const Node *held, i32 count) {
    i32 moving = 0;
    for (i32 at = 0; at < count; at++)
        moving += flow_distance(found[at], held[at]) > SLACK;
    return 8 * moving > count;
}

/* `count` is at most FOLLOWED_RUN. Returns false, with nothing done, if few nodes move. */
INLINE bool follow_nodes(const FlowArgs *args, const FlowData data, const Strip *strip, i32 first,
                         i32 row, i32 count) {
    const Node *found = data.nodes + args->from + node_index(strip, first, row);
    Node *held = data.nodes + args->to + node_index(strip, first, row);
    if (args->last == NO_INDEX || !many_follow(found, held, count))
        return false;
    WindowColumns columns = {0};
    float rates[FOLLOWED_RUN];
    sum_window_columns(data.activities, strip, first - WINDOW_REACH, row, count + 2 * WINDOW_REACH,
                       &columns);
    for (i32 at = 0; at < count; at++) {
        Motion sum = {0, 0, 0};
        i32 urgency = 0;
        FULL_UNROLL
        for (i32 x = 0; x <= 2 * WINDOW_REACH; x += 2) {
            sum.moving += columns.moving[at + x];
            sum.total += columns.total[at + x];
            sum.trust += columns.trust[at + x];
        }
        FULL_UNROLL
        for (i32 x = -URGENCY_REACH; x <= URGENCY_REACH; x++)
            urgency =
                imax(urgency, columns.urgencies[iabs(x) == URGENCY_REACH][at + WINDOW_REACH + x]);
        rates[at] = following_rate(sum, urgency);
    }
    for (i32 at = 0; at < count; at++)
        if (flow_distance(found[at], held[at]) > SLACK)
            held[at] = followed_node(found[at], held[at], rates[at]);
    return true;
}

#endif
