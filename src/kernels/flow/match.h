/* Matching each node to a fraction of a pixel, and judging how far to trust it. This is the
 * definition, shared by every device. */
#ifndef WEFT_KERNELS_FLOW_MATCH_H
#define WEFT_KERNELS_FLOW_MATCH_H

#include "kernels/flow/patches.h"

/* Trust rises from none to full between these likenesses. */
#define LEAST_LIKENESS 0.35f
#define SURE_LIKENESS 0.8f
/* Edges that run along the seam all look alike, a wrong match would put a kink in them, and a seam
 * has no need to cross them. So their doubt is greater by the first factor, and they lose trust by
 * the second. */
#define EDGE_DOUBT 5.0f
#define EDGE_DISTRUST 1.3f
/* A known epipolar line counts this much beside a match's own gradients. */
#define LINE_WEIGHT 0.2f
/* Gradients with less energy than this are no edge. */
#define FAINT_EDGE (16 * NOISE_ENERGY)
/* A candidate replaces the one before it only if its merit is greater by this much. */
#define CANDIDATE_MARGIN 0.08f
/* This undoes the gradients' scale. It is less than 4, since central differences understate the
 * slope of fine detail. */
#define STEP_SCALE 3.5f
enum { PARENTS = 4, MOST_STEPS = 2 };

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
    i32 energy; /* of the patch that has more */
} Candidate;

INLINE Candidate try_candidate(GLOBAL const i16 *details, const Strip *strip, const Site site,
                               i32 x, i32 y) {
    i32 sums[4];
    correlate_patches(details, find_patches(strip, site, x, y), strip->stride, 0, sums);
    const Candidate tried = {x, y, likeness_of(sums), imax(sums[1], sums[2])};
    return tried;
}

INLINE float candidate_doubt(const FlowArgs *args, const Strip *strip, const Epipolar line,
                             const Candidate candidate) {
    const Disparity steps = to_epipolar(line, candidate.x, candidate.y);
    return args->is_searched ? doubt_of(strip, steps.x, steps.y) : 0;
}

INLINE float candidate_merit(const FlowArgs *args, const Strip *strip, const Epipolar line,
                             const Candidate candidate) {
    return merit_of(candidate.likeness, HALF_LIKENESS,
                    candidate_doubt(args, strip, line, candidate));
}

/* Picks the best of the four nearest nodes of the coarser level, and the last frame's flow. Those
 * four also give `inherited`, which stands if nothing matches. */
INLINE Candidate best_candidate(const FlowArgs *args, const FlowData data, const Strip *strip,
                                const Strip *coarser, const Epipolar line, i32 column, i32 row,
                                Node *inherited) {
    const Site site = node_site(strip, NODE, column, row);
    Candidate best = {1 << 30, 0, 0, 0};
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
        const i32 x = whole_pixels(node.flow[0], args->level),
                  y = whole_pixels(node.flow[1], args->level);
        if (x == best.x && y == best.y)
            continue;
        const Candidate tried = try_candidate(data.details + args->details, strip, site, x, y);
        if (!turn || candidate_merit(args, strip, line, tried) >
                         candidate_merit(args, strip, line, best) + CANDIDATE_MARGIN)
            best = tried;
    }
    inherited->flow[0] = (i16)(sums[0] >> 4);
    inherited->flow[1] = (i16)(sums[1] >> 4);
    return best;
}

/* Lucas and Kanade's method, in steps of whole pixels. Returns the fraction that is left. */
INLINE Vector2 descend(GLOBAL const i16 *details, const Strip *strip, const Site site,
                       Candidate *best, Gradients *sums) {
    NO_UNROLL
    for (i32 turn = 0;; turn++) {
        *sums =
            patch_gradients(details, find_patches(strip, site, best->x, best->y), strip->stride);
        const Vector2 step = gradient_step(*sums);
        const i32 x = real_round(step.x), y = real_round(step.y);
        if (turn == MOST_STEPS || !(x | y))
            return step;
        const Candidate tried = try_candidate(details, strip, site, best->x + x, best->y + y);
        if (tried.likeness <= best->likeness)
            return step;
        *best = tried;
    }
}

INLINE i32 misfit_of(const FlowData data, const Strip *strip, const Site site, const Candidate best,
                     i32 x, i32 y) {
    const PatchPair pair = find_patches(strip, site, x, y);
    const i32 middle = PATCH_SIDE / 2 * (strip->stride + 1);
    if (!data.luma[pair.sides[0] + middle] || !data.luma[pair.sides[1] + middle])
        return 2 * FULL_TRUST;
    const float detail = real_min((float)best.energy * (1 / FAINT_EDGE), 1);
    return (i32)(detail * (1 - merit_of(best.likeness, HALF_LIKENESS, 0)) * FULL_TRUST);
}

INLINE Match judge_match(const FlowArgs *args, const Strip *strip, const Epipolar line,
                         const Candidate best, const Gradients sums) {
    const float inverse_trace = real_inverse(sums.xx + sums.yy + 1);
    const float along_seam = real_max((sums.yy - 2 * sums.xx - FAINT_EDGE) * inverse_trace, 0);
    const float straightness = real_min(EDGE_DISTRUST * along_seam, 1);
    const float doubt = candidate_doubt(args, strip, line, best) * (1 + EDGE_DOUBT * along_seam);
    const float sureness =
        (best.likeness - doubt - LEAST_LIKENESS) * (1 / (SURE_LIKENESS - LEAST_LIKENESS));
    const float trust = real_clamp(sureness, 0, 1) * (1 - straightness);
    const float scale = trust * MATCH_WEIGHT_ONE * inverse_trace;
    const Match match = {{0, 0},
                         {(i16)(sums.xx * scale), (i16)(sums.xy * scale), (i16)(sums.yy * scale)},
                         (i16)(trust * FULL_TRUST),
                         (i16)(straightness * FULL_TRUST),
                         0};
    return match;
}

/* An edge fixes the flow only across itself, but a known epipolar line fixes the rest. An edge that
 * runs along that line says nothing new. */
INLINE Match hold_to_line(const Epipolar line, Match match) {
    const float scale = real_inverse_sqrt(1 + line.slope * line.slope);
    const float major = (float)line.sign * scale, minor = line.slope * scale;
    const float ux = line.runs_along_x ? major : minor, uy = line.runs_along_x ? minor : major;
    const float xx = match.weights[0], xy = match.weights[1], yy = match.weights[2];
    const float trace = xx + yy, hold = LINE_WEIGHT * trace, damping = 0.002f * trace + 1;
    const float along = ux * ux * xx + 2 * ux * uy * xy + uy * uy * yy;
    const float kept = real_min(4 * along * real_inverse(trace + 1), 1);
    const float held[3] = {xx + hold * uy * uy, xy - hold * ux * uy, yy + hold * ux * ux};
    const float beside = hold * (ux * (float)match.flow[1] - uy * (float)match.flow[0]);
    const Vector2 move =
        solve_pair(held[0] + damping, held[1], held[2] + damping, uy * beside, -ux * beside);
    match.flow[0] = as_flow((float)match.flow[0] + move.x);
    match.flow[1] = as_flow((float)match.flow[1] + move.y);
    FULL_UNROLL
    for (i32 entry = 0; entry < 3; entry++)
        match.weights[entry] = (i16)(kept * held[entry]);
    match.trust = (i16)(kept * (float)match.trust);
    return match;
}

INLINE void match_node(const FlowArgs *args, const FlowData data, const Strip *strip,
                       const Strip *coarser, i32 column, i32 row) {
    GLOBAL const i16 *details =
        data.details + (args->is_warped ? args->other_details : args->details);
    const Site site = node_site(strip, NODE, column, row);
    const Epipolar line = epipolar_at(strip, NODE, column, row);
    const i32 index = node_index(strip, column, row);
    Node node = {{0, 0}, 0, 0};
    Vector2 warp = {0, 0};
    Candidate best;
    if (args->is_warped) {
        node = data.nodes[args->from + index];
        warp.x = node.flow[0];
        warp.y = node.flow[1];
        best = try_candidate(details, strip, site, 0, 0);
    } else {
        best = best_candidate(args, data, strip, coarser, line, column, row, &node);
        if (args->is_searched)
            node.flow[0] = node.flow[1] = 0;
    }
    Gradients sums;
    const Vector2 step = descend(details, strip, site, &best, &sums);
    const float unit = (float)(FLOW_ONE << args->level);
    Match match = judge_match(args, strip, line, best, sums);
    match.flow[0] = as_flow(warp.x + ((float)best.x + step.x) * unit);
    match.flow[1] = as_flow(warp.y + ((float)best.y + step.y) * unit);
    if (strip->has_epipole)
        match = hold_to_line(line, match);
    match.misfit = (i16)misfit_of(data, strip, site, best, whole_pixels(match.flow[0], args->level),
                                  whole_pixels(match.flow[1], args->level));
    node.flow[0] = match.trust ? match.flow[0] : node.flow[0];
    node.flow[1] = match.trust ? match.flow[1] : node.flow[1];
    node.trust = (i16)lent_trust(match);
    data.matches[index] = match;
    data.nodes[args->to + index] = node;
}

#endif
