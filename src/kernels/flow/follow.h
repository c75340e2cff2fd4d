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
    /* The flow creeps by at most CREEP a frame, and only while it is off by more than SLACK. After
     * PATIENCE frames of that it speeds up. */
    CREEP = FLOW_ONE / 32,
    SLACK = FLOW_ONE / 5,
    PATIENCE = 30,
};

/* The field starts to follow at once where the first fraction of the window moves, and does so
 * fully from the second. A smaller subject is left to the seam, which can go round it. */
#define LEAST_MOVING 0.25f
#define MOST_MOVING 0.45f
/* If what moves has less trust than this on average, its flow may jump about, and is followed more
 * slowly, down to the second rate. */
#define SURE_TRUST 80.0f
#define DOUBTFUL_RATE 0.1f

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
    const Activity activity = {(u8)recency, energy > 2 * NODE_NOISE,
                               (u16)data.matches[index].trust};
    data.activities[index] = activity;
}

/* How much of the way the flow goes in one frame, by the nodes around. A plain node counts for less
 * than a still one, as it may move unseen. */
INLINE float following_rate(const FlowData data, const Strip *strip, i32 column, i32 row) {
    const i32 rows = strip->height / NODE;
    const i32 top = iclamp(row - WINDOW_REACH, 0, imax(rows - 1 - 2 * WINDOW_REACH, 0));
    i32 moving = 0, total = 0, trust = 0;
    for (i32 y = top; y <= imin(top + 2 * WINDOW_REACH, rows - 1); y += 2) {
        FULL_UNROLL
        for (i32 x = -WINDOW_REACH; x <= WINDOW_REACH; x += 2) {
            const Activity activity = data.activities[node_index(strip, column + x, y)];
            moving += 2 * (activity.recency > 0);
            trust += 2 * activity.trust * (activity.recency > 0);
            total += 1 + ((activity.recency | activity.has_detail) > 0);
        }
    }
    const float fraction = (float)moving * real_inverse((float)total);
    return real_clamp((fraction - LEAST_MOVING) * (1 / (MOST_MOVING - LEAST_MOVING)), 0, 1) *
           real_clamp((float)trust * real_inverse((float)imax(moving, 1) * SURE_TRUST),
                      DOUBTFUL_RATE, 1);
}

INLINE i32 flow_size(i32 x, i32 y) {
    return imax(iabs(x), iabs(y));
}

INLINE void follow_node(const FlowArgs *args, const FlowData data, const Strip *strip, i32 column,
                        i32 row) {
    const i32 index = node_index(strip, column, row);
    Node found = data.nodes[args->from + index];
    if (args->last == NO_INDEX) {
        data.nodes[args->to + index] = found;
        return;
    }
    const Node held = data.nodes[args->to + index];
    const i32 x = found.flow[0] - held.flow[0], y = found.flow[1] - held.flow[1];
    const i32 distance = flow_size(x, y);
    found.age = (i16)(distance > SLACK ? imin(held.age + 1, 2 * PATIENCE) : held.age / 2);
    float rate = 0;
    if (distance > SLACK) {
        /* A subject that leaves uncovers something farther, and that hides the change. */
        const bool is_uncovered =
            data.activities[index].recency && 2 * found.trust > FULL_TRUST && distance > FLOW_ONE &&
            flow_size(found.flow[0], found.flow[1]) < flow_size(held.flow[0], held.flow[1]);
        const float quick = is_uncovered ? 1 : following_rate(data, strip, column, row);
        const float creep = (float)(CREEP * (1 + imax(found.age - PATIENCE, 0) / 4));
        const float inverse = real_inverse((float)distance);
        rate = real_max(quick * (1 - 0.5f * SLACK * inverse), real_min(creep * inverse, 0.25f));
    }
    found.flow[0] = (i16)(held.flow[0] + real_round(rate * (float)x));
    found.flow[1] = (i16)(held.flow[1] + real_round(rate * (float)y));
    data.nodes[args->to + index] = found;
}

#endif
