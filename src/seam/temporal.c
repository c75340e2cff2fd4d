#include "seam/temporal.h"

#include "base/util.h"

enum {
    /* A step's rise is the amount by which its cost exceeds 1.5 times its baseline plus this
     * margin. */
    RISE_MARGIN = 80,
    RISE_WINDOW = 8,
    /* A seam is searched again where the rises of RISE_WINDOW consecutive steps sum to more than
     * this. */
    MIN_RISE = 500,
    REROUTES_PER_FRAME = 6,
    /* A search replaces up to this many steps on each side of the rise. */
    REROUTE_REACH = 48,
    /* A rise this near to a junction moves the junction, and JUNCTION_REACH steps of its arms. */
    JUNCTION_NEAR = 12,
    JUNCTION_REACH = 32,
    /* A new path must save more than this. */
    REROUTE_MARGIN = 300,
    /* At this interval, if no cost has risen, part of one arc is compared with the best path, which
     * must save more than REVIEW_MARGIN. */
    REVIEW_FRAMES = 15,
    REVIEW_MARGIN = 3000,
    /* The rig moves if the picture changes in more than this share of the seams' stretches.
       Counting stretches tells scattered change from one large subject. */
    MOVING_PERCENT = 15,
    STRETCH_STEPS = 16,
    /* A blend weight changes by at most this much per frame, except where the motion cost exceeds
     * NO_FADE_MOTION_COST, since a fade would show the subject twice. */
    FADE_STEP = 14,
    NO_FADE_MOTION_COST = 255 - 4 * MOTION_FALLOFF,
};

static const Hysteresis REROUTE_HYSTERESIS = {COST_SCALE_ONE * 5 / 8, 24},
                        REVIEW_HYSTERESIS = {COST_SCALE_ONE / 4, 48};

/* Sets `cost` to a step's cost, and returns that cost without its motion term. Baselines leave
 * motion out, so that a seam which cannot escape a subject is searched again in each frame. */
static int static_cost(const SeamOptimizer *optimizer, const Arc *arc, int at, int *cost) {
    const Pair *pair = &optimizer->pairs.list[arc->pair];
    const WeftCorner from = arc->path.corners[at], to = arc->path.corners[at + 1];
    int axis;
    const ptrdiff_t step = pair_step(&optimizer->pairs, pair, from, to, &axis);
    *cost = pair_step_cost(&optimizer->pairs, pair, from, to);
    const bool is_open = optimizer->pairs.steps[axis][step] != NO_STEP;
    return MAX(*cost - (is_open ? MOTION_WEIGHT * optimizer->pairs.motion_cost[step] : 0), 0);
}

static void reset_baseline(const SeamOptimizer *optimizer, Arc *arc, int first, int last) {
    for (int at = MAX(first, 0), cost; at < MIN(last, arc->path.count - 1); at++)
        arc->baseline_costs[at] = (u16)static_cost(optimizer, arc, at, &cost);
}

void temporal_reset(SeamOptimizer *optimizer) {
    for (int index = 0; index < optimizer->network.arc_count; index++)
        reset_baseline(optimizer, &optimizer->network.arcs[index], 0, ANY_LENGTH);
}

typedef struct CostRise {
    Arc *arc;
    WeftCorner at;
    int size;
} CostRise;

static void rank(CostRise worst[REROUTES_PER_FRAME], CostRise found) {
    for (int slot = 0; slot < REROUTES_PER_FRAME; slot++)
        if (found.size > worst[slot].size) {
            const CostRise lesser = worst[slot];
            worst[slot] = found;
            found = lesser;
        }
}

/* Each run of steps whose cost has risen is listed once, at its worst point. */
static void find_cost_rises(const SeamOptimizer *optimizer, Arc *arc,
                            CostRise worst[REROUTES_PER_FRAME]) {
    int recent[RISE_WINDOW] = {0}, sum = 0;
    CostRise run = {arc, .size = 0};
    for (int at = 0, cost, steps_without_rise = 0; at < arc->path.count - 1; at++) {
        const int without_motion = static_cost(optimizer, arc, at, &cost);
        const int rise = MAX(cost - arc->baseline_costs[at] * 3 / 2 - RISE_MARGIN, 0);
        arc->baseline_costs[at] =
            (u16)MIN(arc->baseline_costs[at], without_motion + without_motion / 4);
        sum += rise - recent[at % RISE_WINDOW];
        recent[at % RISE_WINDOW] = rise;
        if (sum > MAX(run.size, MIN_RISE))
            run = (CostRise){arc, arc->path.corners[MAX(at - RISE_WINDOW / 2, 0)], sum};
        steps_without_rise = sum ? 0 : steps_without_rise + 1;
        if (steps_without_rise == RISE_WINDOW) {
            rank(worst, run);
            run.size = 0;
        }
    }
    rank(worst, run);
}

static void reroute_at(SeamOptimizer *optimizer, CostRise rise) {
    Arc *arc = rise.arc;
    int middle = 0;
    while (middle < arc->path.count - 1 && !same_corner(arc->path.corners[middle], rise.at))
        middle++;
    /* An earlier reroute in this frame has already moved the seam away from that corner. */
    if (middle == arc->path.count - 1)
        return;
    const int end = middle > arc->path.count / 2;
    const bool is_near = (end ? arc->path.count - middle : middle) < JUNCTION_NEAR;
    if (is_near && arc->junctions[end] != NO_JUNCTION &&
        optimizer_move_junction(optimizer, arc->junctions[end], JUNCTION_REACH, REROUTE_HYSTERESIS,
                                REROUTE_MARGIN))
        return;
    const Span span = optimizer_span(optimizer, arc, &middle, REROUTE_REACH);
    if (!optimizer_reroute(optimizer, arc, span, REROUTE_HYSTERESIS, REROUTE_MARGIN))
        reset_baseline(optimizer, arc, span.first, span.last);
}

void temporal_update(SeamOptimizer *optimizer, i64 frame) {
    const Network *network = &optimizer->network;
    CostRise worst[REROUTES_PER_FRAME] = {{0}};
    for (int index = 0; index < network->arc_count; index++)
        if (optimizer->pairs.list[network->arcs[index].pair].age != UNMEASURED)
            find_cost_rises(optimizer, &network->arcs[index], worst);
    for (int slot = 0; slot < REROUTES_PER_FRAME && worst[slot].size; slot++)
        reroute_at(optimizer, worst[slot]);
    if (worst->size || frame % REVIEW_FRAMES || !network->arc_count)
        return;
    const i64 review = frame / REVIEW_FRAMES;
    Arc *arc = &network->arcs[review % network->arc_count];
    /* optimizer_span rotates a loop, so each review covers a different part of it. */
    int middle = arc->is_loop
                     ? arc->path.count * 3 / 4
                     : (int)(review / network->arc_count * REROUTE_REACH % (arc->path.count));
    optimizer_reroute(optimizer, arc, optimizer_span(optimizer, arc, &middle, 2 * REROUTE_REACH),
                      REVIEW_HYSTERESIS, REVIEW_MARGIN);
}

bool temporal_rig_moves(const SeamOptimizer *optimizer) {
    const Network *network = &optimizer->network;
    const Pairs *pairs = &optimizer->pairs;
    i64 stretches = 0, changed = 0;
    for (const Arc *arc = network->arcs; arc < network->arcs + network->arc_count; arc++) {
        const Pair *pair = &pairs->list[arc->pair];
        for (int first = 0; pair->age > 0 && first < arc->path.count;
             first += STRETCH_STEPS, stretches++) {
            bool has_changed = false;
            for (int at = first; at < MIN(first + STRETCH_STEPS, arc->path.count); at++) {
                const int vertex = pair_vertex(pairs, pair, arc->path.corners[at]);
                has_changed |= vertex >= 0 && pairs->change[pair->offset + vertex];
            }
            changed += has_changed;
        }
    }
    return 100 * changed > MOVING_PERCENT * stretches;
}

static void finish_near_subjects(const SeamOptimizer *optimizer, const Pair *pair,
                                 const u8 *target_weights, u8 *current_weights) {
    const Layout *layout = optimizer->pairs.layout;
    for (int y = 0; y < pair->height; y++) {
        const u8 *motion_cost = optimizer->pairs.motion_cost + pair->offset +
                                (size_t)(y + ROI_PAD) * pair->stride + ROI_PAD;
        u8 most = 0;
        for (int x = 0; x < pair->width; x++)
            most = MAX(most, motion_cost[x]);
        for (int x = 0; x < pair->width && most > NO_FADE_MOTION_COST; x++) {
            if (motion_cost[x] <= NO_FADE_MOTION_COST)
                continue;
            const ptrdiff_t one = layer_cell(layout, pair->layers[0], pair->x + x, pair->y + y);
            const ptrdiff_t other = layer_cell(layout, pair->layers[1], pair->x + x, pair->y + y);
            if (one >= 0 && other >= 0 &&
                current_weights[one] + current_weights[other] ==
                    target_weights[one] + target_weights[other]) {
                current_weights[one] = target_weights[one];
                current_weights[other] = target_weights[other];
            }
        }
    }
}

bool temporal_fade(const SeamOptimizer *optimizer, const u8 *target_weights, u8 *current_weights) {
    for (int index = 0; index < optimizer->pairs.count; index++)
        finish_near_subjects(optimizer, &optimizer->pairs.list[index], target_weights,
                             current_weights);
    u8 differs = 0;
    for (size_t cell = 0, count = optimizer->pairs.layout->cells; cell < count; cell++) {
        const u8 low = (u8)(MAX(current_weights[cell], FADE_STEP) - FADE_STEP);
        const u8 high = (u8)(MIN(current_weights[cell], 255 - FADE_STEP) + FADE_STEP);
        current_weights[cell] = CLAMP(target_weights[cell], low, high);
        differs |= current_weights[cell] ^ target_weights[cell];
    }
    return !differs;
}
