/* The held field is the one that bends the cameras. It follows the flow that each frame finds: at
 * once where much of the picture moves, and too slowly to be seen where the picture is still. This
 * is the definition, shared by every device. */
#ifndef WEFT_KERNELS_FLOW_FOLLOW_H
#define WEFT_KERNELS_FLOW_FOLLOW_H

#include "kernels/flow/patches.h"

enum {
    RECENT_FRAMES = 3,
    /* The energy of a node's detail in both strips and both frames that noise alone may give. */
    NODE_NOISE = 6000,
    /* Activity is counted at every second node within this many. */
    WINDOW_REACH = 6,
    /* The flow creeps by at most CREEP a frame, and only while it is off by more than SLACK. */
    CREEP = FLOW_ONE / 32,
    SLACK = FLOW_ONE / 5,
    /* A flow that is surely off by over a pixel distorts the picture. After this many frames in
     * which nothing moves there, it is put right, by LATE_URGENCY 255ths in each frame. */
    PATIENCE = 6,
    LATE_URGENCY = 32,
    URGENCY_REACH = 2, /* in nodes */
};

/* The field starts to follow at once where the first fraction of the window moves, and does so
 * fully from the second. A smaller subject is left to the seam, which can go round it. */
#define LEAST_MOVING 0.25f
#define MOST_MOVING 0.45f
/* If what moves has less trust than this on average, its flow may jump about, and is followed more
 * slowly, down to the second rate. */
#define SURE_TRUST 80.0f
#define DOUBTFUL_RATE 0.1f

/* Counts the frames in which the held flow is wrong, and returns how soon it must be put right. */
INLINE i32 find_urgency(const Node found, GLOBAL Node *held, bool moves) {
    const bool is_wrong = 2 * found.trust > FULL_TRUST && flow_distance(found, *held) > FLOW_ONE;
    held->age = (i16)(is_wrong && !moves ? imin(held->age + 1, PATIENCE) : 0);
    /* A subject that leaves uncovers something farther, and that hides the change. */
    if (is_wrong && moves &&
        flow_size(found.flow[0], found.flow[1]) < flow_size(held->flow[0], held->flow[1]))
        return 255;
    return held->age == PATIENCE ? LATE_URGENCY : 0;
}

/* `from` is the flow that was found, and `to` the held one. */
INLINE void measure_activity(const FlowArgs *args, const FlowData data, const Strip *strip,
                             i32 column, i32 row) {
    const i32 index = node_index(strip, column, row);
    const i64 stride = strip->stride;
    const Node node = data.nodes[args->from + index];
    const PatchPair pair =
        find_patches(strip, node_site(strip, NODE, column, row), whole_pixels(node.flow[0], 0),
                     whole_pixels(node.flow[1], 0));
    Products products[4] = {0};
    UNROLL
    for (i32 side = 0; side < 2; side++)
        EACH_SAMPLE {
            GLOBAL const i16 *at = data.details + args->details + pair.sides[side] + SAMPLE_OFFSET;
            const Samples now = load_samples(at, stride);
            const Samples before = load_samples(at + (args->other_details - args->details), stride);
            products[0] += multiply_samples(now, now) + multiply_samples(before, before);
            products[1] += multiply_samples(now - before, now - before);
        }
    i32 sums[4];
    add_products(products, sums);
    const i32 energy = sums[0];
    const bool has_changed = sums[1] > energy / 8 + NODE_NOISE;
    const i32 recency = args->last == NO_INDEX ? 0
                        : has_changed          ? RECENT_FRAMES
                                               : imax(data.activities[index].recency - 1, 0);
    const i32 urgency =
        args->last == NO_INDEX ? 0 : find_urgency(node, &data.nodes[args->to + index], recency);
    const Activity activity = {(u8)recency, energy > 2 * NODE_NOISE,
                               (u8)(data.matches[index].trust / 2), (u8)urgency};
    data.activities[index] = activity;
}

/* Sums over the nodes of a window. A plain node counts for less than a still one, as it may move
 * unseen. */
typedef struct Motion {
    i32 moving, total, trust;
} Motion;

INLINE Motion add_activity(Motion sum, const Activity activity) {
    sum.moving += 2 * (activity.recency > 0);
    sum.trust += 4 * activity.trust * (activity.recency > 0);
    sum.total += 1 + ((activity.recency | activity.has_detail) > 0);
    return sum;
}

/* The window of a row's nodes has every second row from the first up to the last. */
typedef struct WindowRows {
    i32 first, last;
} WindowRows;

INLINE WindowRows window_rows(const Strip *strip, i32 row) {
    const i32 rows = strip->height / NODE;
    const i32 top = iclamp(row - WINDOW_REACH, 0, imax(rows - 1 - 2 * WINDOW_REACH, 0));
    const WindowRows window = {top, imin(top + 2 * WINDOW_REACH, rows - 1)};
    return window;
}

/* A node's urgency also moves those around it, so that the field stays smooth. */
INLINE i32 urgency_weight(i32 distance) {
    return distance < URGENCY_REACH ? 2 : 1;
}

/* How much of the way the flow goes in one frame, by the nodes around. `urgency` is the largest of
 * their weighted ones. */
INLINE float following_rate(const Motion sum, i32 urgency) {
    const float fraction = (float)sum.moving * real_inverse((float)sum.total);
    return real_max(
        (float)urgency * (0.5f / 255),
        real_clamp((fraction - LEAST_MOVING) * (1 / (MOST_MOVING - LEAST_MOVING)), 0, 1) *
            real_clamp((float)sum.trust * real_inverse((float)imax(sum.moving, 1) * SURE_TRUST),
                       DOUBTFUL_RATE, 1));
}

INLINE float rate_at(const FlowData data, const Strip *strip, i32 column, i32 row) {
    const WindowRows window = window_rows(strip, row);
    Motion sum = {0, 0, 0};
    i32 urgency = 0;
    for (i32 y = window.first; y <= window.last; y += 2) {
        FULL_UNROLL
        for (i32 x = -WINDOW_REACH; x <= WINDOW_REACH; x += 2)
            sum = add_activity(sum, data.activities[node_index(strip, column + x, y)]);
    }
    for (i32 y = -URGENCY_REACH; y <= URGENCY_REACH; y++) {
        FULL_UNROLL
        for (i32 x = -URGENCY_REACH; x <= URGENCY_REACH; x++)
            urgency =
                imax(urgency, data.activities[node_index(strip, column + x, row + y)].urgency *
                                  urgency_weight(imax(iabs(x), iabs(y))));
    }
    return following_rate(sum, urgency);
}

/* Moves a held node that is over SLACK off towards the one that was found. */
INLINE Node followed_node(const Node found, Node held, float quick) {
    const float inverse = real_inverse((float)flow_distance(found, held));
    /* Without a match nearby, the flow that was found is no better than the held one. */
    const float creep = CREEP * real_min((float)found.trust * (1 / SURE_TRUST), 1);
    const float rate = real_max(quick * (1 - 0.5f * SLACK * inverse), creep * inverse);
    FULL_UNROLL
    for (i32 axis = 0; axis < 2; axis++)
        held.flow[axis] =
            (i16)(held.flow[axis] + real_round(rate * (float)(found.flow[axis] - held.flow[axis])));
    return held;
}

INLINE void follow_node(const FlowArgs *args, const FlowData data, const Strip *strip, i32 column,
                        i32 row) {
    const i32 index = node_index(strip, column, row);
    const Node found = data.nodes[args->from + index];
    Node held = args->last == NO_INDEX ? found : data.nodes[args->to + index];
    if (flow_distance(found, held) > SLACK)
        held = followed_node(found, held, rate_at(data, strip, column, row));
    data.nodes[args->to + index] = held;
}

#endif
