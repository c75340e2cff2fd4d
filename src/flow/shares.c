#include "flow/shares.h"

#include "base/cholesky.h"
#include "base/exact_math.h"
#include "base/util.h"
#include "kernels/flow/strip.h"

#include <math.h>

/* A camera's bend is known this many reaches beyond its picture, for the tiles on its border. */
#define MARGIN_REACHES 0.6
/* A camera's pairs count half when the cell is this many reaches beyond its picture. */
#define TRUSTED_REACHES 0.15
/* No pair takes all of a camera's share, so that shares never sum to 0 at a junction. What that
 * leaves to far cameras is dropped again. */
#define LEAST_RAMP 1e-4
#define LEAST_SHARE 2e-3
/* This is added to each share in the least squares, so that hidden cameras are aligned too. */
#define HIDDEN_SHARE 0.02

/* Falls smoothly from 1 at a distance of 0 to 0 at `length`. */
static double fade(double distance, double length) {
    return ramp((float)(1 - 2 * distance / length));
}

static double pixels_outside(const Lens *lens, Bend position) {
    const Region crop = crop_region(lens, 0);
    const double beyond_box = fmax(fmax(crop.low[0] - position.x, position.x - crop.high[0]),
                                   fmax(crop.low[1] - position.y, position.y - crop.high[1]));
    const double beyond_ellipse =
        (sqrtf(ellipse_radius_squared(crop, position.x, position.y)) - 1.0) * lens->crop_radius[0];
    return fmax(fmax(beyond_box, beyond_ellipse), 0);
}

Member shares_candidate(const FlowRig *rig, int camera, const float ray[3], const Bend *position) {
    const Lens *lens = &rig->lenses[camera];
    double chord = 0;
    for (int axis = 0; axis < 3; axis++)
        chord += (double)(ray[axis] - lens->axis[axis]) * (ray[axis] - lens->axis[axis]);
    Member member = {.camera = camera, .outside = EXACT_PI};
    member.share = member.wide_share = fade(sqrt(chord) - lens->cone, rig->scale.wide_reach);
    if (position) {
        member.position = *position;
        member.outside = pixels_outside(lens, *position) / lens->pixels_per_radian;
    }
    member.is_bent = member.outside < MARGIN_REACHES * rig->scale.reach;
    return member;
}

static const FlowPair *pair_of(const FlowRig *rig, const FlowPairs *pairs, const Member *a,
                               const Member *b) {
    const int index = pairs->indices[a->camera * rig->count + b->camera];
    return index == NO_INDEX ? NULL : &pairs->list[index];
}

static void normalise(Member *members, int count, double dropped) {
    double totals[2] = {1e-300, 1e-300};
    for (Member *member = members; member < members + count; member++) {
        totals[0] += member->share = fmax(member->share - dropped, 0);
        totals[1] += member->wide_share = fmax(member->wide_share - dropped, 0);
    }
    for (Member *member = members; member < members + count; member++) {
        member->share /= totals[0];
        member->wide_share /= totals[1];
    }
}

/* A camera's share is the product of its ramps against the others. */
static void find_shares(const FlowRig *rig, const FlowPairs *pairs, const float ray[3],
                        Member *members, int count) {
    for (Member *second = members; second < members + count; second++)
        for (Member *first = members; first < second; first++) {
            const FlowPair *pair = pair_of(rig, pairs, first, second);
            if (!pair)
                continue;
            const double y = flow_pair_angle(pair, ray, 1) - pair->middle;
            const double narrow = ramp((float)(y / rig->scale.reach));
            const double wide = ramp((float)(y / rig->scale.wide_reach));
            first->share *= fmax(1 - narrow, LEAST_RAMP);
            second->share *= fmax(narrow, LEAST_RAMP);
            first->wide_share *= fmax(1 - wide, LEAST_RAMP);
            second->wide_share *= fmax(wide, LEAST_RAMP);
        }
    normalise(members, count, 0);
    normalise(members, count, LEAST_SHARE);
}

static double trust(const FlowRig *rig, const Member *member) {
    const double outside = member->outside / (TRUSTED_REACHES * rig->scale.reach);
    return (member->share + HIDDEN_SHARE) / (1 + outside * outside);
}

/* Keeps the members that count most, in the order of their cameras. */
static void choose_members(const FlowRig *rig, Member *candidates, int count, CellShares *cell) {
    cell->member_count = 0;
    for (const Member *member = candidates; member < candidates + count; member++) {
        const double own = trust(rig, member) + member->wide_share;
        int better = 0;
        for (const Member *other = candidates; count > MOST_MEMBERS && other < candidates + count;
             other++)
            better += trust(rig, other) + other->wide_share > own;
        if ((member->is_bent || member->wide_share > 0) && better < MOST_MEMBERS &&
            cell->member_count < MOST_MEMBERS)
            cell->members[cell->member_count++] = *member;
    }
    normalise(cell->members, cell->member_count, 0);
}

/* Places a link in its strip. Returns how much of the flow counts there: beyond the strip it is
 * that of the edge, and fades out. */
static double place_link(const FlowRig *rig, const FlowPair *pair, const float ray[3],
                         BendLink *link) {
    double kept = 1;
    for (int axis = 0; axis < 2; axis++) {
        const double angle = flow_pair_angle(pair, ray, axis), length = rig->scale.wide_reach;
        link->at[axis] = (float)((angle - pair->low[axis]) / (pair->pitch[axis] * NODE) - 0.5);
        kept *= fade(fmax(pair->low[axis] - angle, angle - pair->high[axis]) - length / 2, length);
    }
    return kept;
}

/* Until the factors are solved, `wide_factor` holds how much of a link's flow counts. */
static void choose_links(const FlowRig *rig, const FlowPairs *pairs, const float ray[3],
                         CellShares *cell, double weights[MOST_LINKS]) {
    cell->link_count = 0;
    for (int second = 0; second < cell->member_count; second++)
        for (int first = 0; first < second; first++) {
            const Member *a = &cell->members[first], *b = &cell->members[second];
            const FlowPair *pair = pair_of(rig, pairs, a, b);
            if (!pair)
                continue;
            BendLink link = {.strip = (i32)(pair - pairs->list), .members = {first, second}};
            link.wide_factor = (float)place_link(rig, pair, ray, &link);
            const double weight = link.wide_factor * trust(rig, a) * trust(rig, b);
            int slot = cell->link_count < MOST_LINKS ? cell->link_count : 0;
            for (int other = 1; other < MOST_LINKS && cell->link_count == MOST_LINKS; other++)
                slot = weights[other] < weights[slot] ? other : slot;
            if (weight <= (slot < cell->link_count ? weights[slot] : 0))
                continue;
            cell->links[slot] = link;
            weights[slot] = weight;
            cell->link_count = MAX(cell->link_count, slot + 1);
        }
}

static void solve_factors(CellShares *cell, const double weights[MOST_LINKS]) {
    /* This faint pull to 0 settles members that no link joins. */
    const double pull = 1e-9;
    const int size = cell->member_count;
    double matrix[MOST_MEMBERS * MOST_MEMBERS] = {0};
    for (int member = 0; member < size; member++)
        matrix[member * size + member] = pull * (cell->members[member].share + HIDDEN_SHARE);
    for (int index = 0; index < cell->link_count; index++) {
        const i32 *ends = cell->links[index].members;
        matrix[ends[0] * size + ends[0]] += weights[index];
        matrix[ends[1] * size + ends[1]] += weights[index];
        matrix[ends[1] * size + ends[0]] -= weights[index];
    }
    cholesky_factor(matrix, size, NULL, pull * HIDDEN_SHARE);
    for (int index = 0; index < cell->link_count; index++) {
        BendLink *link = &cell->links[index];
        double moves[MOST_MEMBERS] = {0}, mean = 0, wide_mean = 0;
        moves[link->members[0]] = weights[index] * link->wide_factor;
        moves[link->members[1]] = -moves[link->members[0]];
        cholesky_forward(matrix, size, NULL, moves);
        cholesky_backward(matrix, size, NULL, moves);
        for (int member = 0; member < size; member++) {
            mean += cell->members[member].share * moves[member];
            wide_mean += cell->members[member].wide_share * moves[member];
        }
        for (int member = 0; member < size; member++)
            link->factors[member] = (float)(moves[member] - mean);
        link->wide_factor = (float)(mean - wide_mean);
    }
}

void shares_solve(const FlowRig *rig, const FlowPairs *pairs, const float ray[3],
                  Member *candidates, int count, CellShares *cell) {
    double weights[MOST_LINKS];
    find_shares(rig, pairs, ray, candidates, count);
    choose_members(rig, candidates, count, cell);
    choose_links(rig, pairs, ray, cell, weights);
    if (cell->link_count)
        solve_factors(cell, weights);
}
