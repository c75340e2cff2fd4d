/* Refining the flow at one level: each node is matched to a fraction of a pixel, and doubtful nodes
 * then fall back on their neighbours. This is the definition, shared by every device. */
#ifndef WEFT_KERNELS_FLOW_REFINE_H
#define WEFT_KERNELS_FLOW_REFINE_H

#include "kernels/flow/patches.h"

/* Trust rises from none to full between these likenesses. */
#define LEAST_LIKENESS 0.35f
#define SURE_LIKENESS 0.8f
/* Edges that run along the seam all look alike, a wrong match would put a kink in them, and a seam
 * has no need to cross them. So their doubt is greater by the first factor, and they lose trust by
 * the second. */
#define EDGE_DOUBT 5.0f
#define EDGE_DISTRUST 1.3f
/* Gradients with less energy than this are no edge. */
#define FAINT_EDGE (16 * NOISE_ENERGY)
/* A candidate replaces the one before it only if its likeness is greater by this much. */
#define CANDIDATE_MARGIN 0.05f
/* This undoes the gradients' scale. It is less than 4, since central differences understate the
 * slope of fine detail. */
#define STEP_SCALE 3.5f
/* How much a fully trusted match counts beside the neighbours, along the baseline and across it. */
#define ALONG_WEIGHT 6.0f
#define ACROSS_WEIGHT 1.5f
/* A match that is this many pixels from its neighbours, for each node between them, counts half. */
#define OUTLIER_DISTANCE 1.5f

/* The flow may change by this much of a pixel from one pixel to the next. */
#define STEEPEST_SLOPE 0.35f

/* A node without trust counts this much, so that a lone match does not spread far. */
enum { UNMATCHED_WEIGHT = 4 };

enum { MATCH_WEIGHT_ONE = 4096, PARENTS = 4 };

/* Solves the symmetric system (xx xy; xy yy) v = (x; y), which must be positive definite. */
INLINE Vector2 solve_pair(float xx, float xy, float yy, float x, float y) {
    const float inverse = real_inverse(xx * yy - xy * xy);
    const Vector2 solution = {(yy * x - xy * y) * inverse, (xx * y - xy * x) * inverse};
    return solution;
}

/* The damping keeps a node from sliding along an edge. */
INLINE Vector2 gradient_step(const Gradients sums) {
    const float damping = 0.02f * (sums.xx + sums.yy) + NOISE_ENERGY;
    Vector2 step = solve_pair(sums.xx + damping, sums.xy, sums.yy + damping,
                              STEP_SCALE * sums.x_error, STEP_SCALE * sums.y_error);
    step.x = real_limit_size(step.x, 1);
    step.y = real_limit_size(step.y, 1);
    return step;
}

/* A disparity in whole pixels, and how well it matches. */
typedef struct Candidate {
    i32 x, y;
    float likeness;
} Candidate;

INLINE void try_candidate(GLOBAL const i16 *details, const Strip *strip, const Site site, i32 x,
                          i32 y, float margin, Candidate *best) {
    if (x == best->x && y == best->y)
        return;
    i32 sums[4];
    correlate_patches(details, find_patches(strip, site, x, y), strip->stride, sums);
    const Candidate tried = {x, y, likeness_of(sums)};
    if (tried.likeness > best->likeness + margin)
        *best = tried;
}

/* Picks the best of the four nearest nodes of the coarser level, and the last frame's flow. Those
 * four also give `inherited`, which stands if nothing matches. */
INLINE Candidate best_candidate(const FlowArgs *args, const FlowData data, const Strip *strip,
                                const Strip *coarser, i32 column, i32 row, Node *inherited) {
    const Site site = node_site(strip, NODE, column, row);
    Candidate best = {1 << 30, 0, -1};
    i32 sums[2] = {8, 8};
    NO_UNROLL
    for (i32 turn = 0; turn < PARENTS + (args->last != NO_INDEX); turn++) {
        const i32 parent = node_index(coarser, column / 2 + (turn & 1) * (2 * (column & 1) - 1),
                                      row / 2 + (turn >> 1) * (2 * (row & 1) - 1));
        const Node node = data.nodes[turn < PARENTS ? args->from + parent
                                                    : args->last + node_index(strip, column, row)];
        const i32 weight = turn < PARENTS ? (turn & 1 ? 1 : 3) * (turn & 2 ? 1 : 3) : 0;
        sums[0] += weight * node.flow[0];
        sums[1] += weight * node.flow[1];
        try_candidate(data.details + args->details, strip, site,
                      whole_pixels(node.flow[0], args->level),
                      whole_pixels(node.flow[1], args->level), CANDIDATE_MARGIN, &best);
    }
    inherited->flow[0] = (i16)(sums[0] >> 4);
    inherited->flow[1] = (i16)(sums[1] >> 4);
    return best;
}

INLINE void match_node(const FlowArgs *args, const FlowData data, const Strip *strip,
                       const Strip *coarser, i32 column, i32 row) {
    GLOBAL const i16 *details =
        data.details + (args->is_warped ? args->other_details : args->details);
    const Site site = node_site(strip, NODE, column, row);
    const i32 index = node_index(strip, column, row);
    Node node = {{0, 0}, 0, 0};
    Vector2 warp = {0, 0};
    Candidate best = {1 << 30, 0, -1};
    if (args->is_warped) {
        node = data.nodes[args->from + index];
        warp.x = node.flow[0];
        warp.y = node.flow[1];
        try_candidate(details, strip, site, 0, 0, 0, &best);
    } else {
        best = best_candidate(args, data, strip, coarser, column, row, &node);
        if (args->is_searched)
            node.flow[0] = node.flow[1] = 0;
    }
    Gradients sums;
    Vector2 step;
    NO_UNROLL
    for (i32 turn = 0; turn < 3; turn++) {
        const Candidate start = best;
        sums = patch_gradients(details, find_patches(strip, site, best.x, best.y), strip->stride);
        step = gradient_step(sums);
        if (turn < 2)
            try_candidate(details, strip, site, best.x + real_round(step.x),
                          best.y + real_round(step.y), 0, &best);
        if (best.x == start.x && best.y == start.y)
            break;
    }
    const float unit = (float)(FLOW_ONE << args->level);
    const Vector2 flow = {warp.x + ((float)best.x + step.x) * unit,
                          warp.y + ((float)best.y + step.y) * unit};
    const float inverse_trace = real_inverse(sums.xx + sums.yy + 1);
    const float along_seam = real_max((sums.yy - 2 * sums.xx - FAINT_EDGE) * inverse_trace, 0);
    const float straightness = real_min(EDGE_DISTRUST * along_seam, 1);
    const float doubt =
        args->is_searched ? doubt_of(strip, best.x, best.y) * (1 + EDGE_DOUBT * along_seam) : 0;
    const float sureness =
        (best.likeness - doubt - LEAST_LIKENESS) * (1 / (SURE_LIKENESS - LEAST_LIKENESS));
    const float trust = real_clamp(sureness, 0, 1) * (1 - straightness);
    const float scale = trust * MATCH_WEIGHT_ONE * inverse_trace;
    const Match match = {{as_flow(flow.x), as_flow(flow.y)},
                         {(i16)(sums.xx * scale), (i16)(sums.xy * scale), (i16)(sums.yy * scale)},
                         (i16)(trust * FULL_TRUST),
                         (i16)(straightness * FULL_TRUST)};
    node.flow[0] = match.trust ? match.flow[0] : node.flow[0];
    node.flow[1] = match.trust ? match.flow[1] : node.flow[1];
    node.trust = match.trust;
    data.matches[index] = match;
    data.nodes[args->to + index] = node;
}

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
    *trust = imax(*trust / 2, (i32)(kept * (float)match.trust));
    return mean;
}

/* One pass of a binomial filter with holes, in which each node counts by its trust. */
INLINE void smooth_node(const FlowArgs *args, const FlowData data, const Strip *strip, i32 column,
                        i32 row) {
    i32 sums[2] = {0, 0}, total = 0;
    FULL_UNROLL
    for (i32 tap = 0; tap < 9; tap++) {
        const i32 across = tap % 3 - 1, down = tap / 3 - 1;
        const Node node = data.nodes[args->from + node_index(strip, column + across * args->step,
                                                             row + down * args->step)];
        const i32 weight = (2 - iabs(across)) * (2 - iabs(down)) * (node.trust + UNMATCHED_WEIGHT);
        sums[0] += weight * node.flow[0];
        sums[1] += weight * node.flow[1];
        total += weight;
    }
    const float inverse = real_inverse((float)total);
    const i32 index = node_index(strip, column, row);
    Vector2 flow = {(float)sums[0] * inverse, (float)sums[1] * inverse};
    i32 trust = total / 16 - UNMATCHED_WEIGHT;
    if (args->has_matches)
        flow = pull_to_match(args, data.matches[index], flow, &trust);
    const Node node = {{as_flow(flow.x), as_flow(flow.y)}, (i16)trust, 0};
    data.nodes[args->to + index] = node;
}

/* One pass of the same filter, on only the part of each difference that is too steep. A jump in
 * depth would else fold the picture or put a kink in straight lines. It is spread out, and left to
 * the seam. */
INLINE void relax_node(const FlowArgs *args, const FlowData data, const Strip *strip, i32 column,
                       i32 row) {
    const i32 index = node_index(strip, column, row);
    const i32 limit = (i32)(STEEPEST_SLOPE * NODE * FLOW_ONE) * args->step << args->level;
    Node own = data.nodes[args->from + index];
    const i32 limit_along = limit * (FULL_TRUST - data.matches[index].straightness) / FULL_TRUST;
    i32 sums[2] = {8, 8};
    FULL_UNROLL
    for (i32 tap = 0; tap < 9; tap++) {
        const i32 across = tap % 3 - 1, down = tap / 3 - 1;
        const i32 most = across && down ? limit * 3 / 2 : down ? limit : limit_along;
        const Node node = data.nodes[args->from + node_index(strip, column + across * args->step,
                                                             row + down * args->step)];
        FULL_UNROLL
        for (i32 axis = 0; axis < 2; axis++) {
            const i32 change = node.flow[axis] - own.flow[axis];
            sums[axis] +=
                (2 - iabs(across)) * (2 - iabs(down)) * (change - iclamp(change, -most, most));
        }
    }
    own.flow[0] = (i16)(own.flow[0] + (sums[0] >> 4));
    own.flow[1] = (i16)(own.flow[1] + (sums[1] >> 4));
    data.nodes[args->to + index] = own;
}

#endif
