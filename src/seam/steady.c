#include "seam/steady.h"

#include "base/util.h"

enum {
    /* A step is in trouble by as much as it costs over half as much again as it did, and this. */
    CALM_RISE = 80,
    TROUBLE_SPAN = 8,
    LEAST_TROUBLE = 500, /* over that many steps */
    REPAIRS_A_FRAME = 6,
    REPAIR_REACH = 48,
    JUNCTION_NEAR = 12,
    JUNCTION_REACH = 32,
    REPAIR_MARGIN = 300,
    /* Now and then an arc with no trouble is held against the best that there is. */
    REVIEW_FRAMES = 15,
    REVIEW_MARGIN = 3000,
    FADE_STEP = 14,
    SUDDEN_DANGER = 255 - 4 * DANGER_SLOPE,
};

static const Loyalty REPAIRING = {WHOLE_COST * 5 / 8, 24}, REVIEWING = {WHOLE_COST / 4, 48};

/* Danger is no part of what a step is used to: a seam that is hard pressed keeps looking. */
static int resting_cost(const Weave *weave, const Arc *arc, int at, int *cost) {
    const Pair *pair = &weave->pairs.list[arc->pair];
    const WeftCorner from = arc->path.corners[at], to = arc->path.corners[at + 1];
    int axis;
    const ptrdiff_t step = pair_step(&weave->pairs, pair, from, to, &axis);
    *cost = pair_step_cost(&weave->pairs, pair, from, to);
    const bool is_open = weave->pairs.steps[axis][step] != NO_STEP;
    return MAX(*cost - (is_open ? DANGER_COST * weave->pairs.danger[step] : 0), 0);
}

static void settle(const Weave *weave, Arc *arc, int first, int last) {
    for (int at = MAX(first, 0), cost; at < MIN(last, arc->path.count - 1); at++)
        arc->laid[at] = (u16)resting_cost(weave, arc, at, &cost);
}

void steady_begin(Weave *weave) {
    for (int index = 0; index < weave->network.arc_count; index++)
        settle(weave, &weave->network.arcs[index], 0, ANY_LENGTH);
}

typedef struct Trouble {
    Arc *arc;
    WeftCorner at;
    int size;
} Trouble;

static void rank(Trouble worst[REPAIRS_A_FRAME], Trouble found) {
    for (int place = 0; place < REPAIRS_A_FRAME; place++)
        if (found.size > worst[place].size) {
            const Trouble lesser = worst[place];
            worst[place] = found;
            found = lesser;
        }
}

/* Each run of steps in trouble counts once, at its worst. */
static void find_troubles(const Weave *weave, Arc *arc, Trouble worst[REPAIRS_A_FRAME]) {
    int recent[TROUBLE_SPAN] = {0}, sum = 0;
    Trouble run = {arc, .size = 0};
    for (int at = 0, cost, calm = 0; at < arc->path.count - 1; at++) {
        const int resting = resting_cost(weave, arc, at, &cost);
        const int rise = MAX(cost - arc->laid[at] * 3 / 2 - CALM_RISE, 0);
        arc->laid[at] = (u16)MIN(arc->laid[at], resting + resting / 4);
        sum += rise - recent[at % TROUBLE_SPAN];
        recent[at % TROUBLE_SPAN] = rise;
        if (sum > MAX(run.size, LEAST_TROUBLE))
            run = (Trouble){arc, arc->path.corners[MAX(at - TROUBLE_SPAN / 2, 0)], sum};
        calm = sum ? 0 : calm + 1;
        if (calm == TROUBLE_SPAN) {
            rank(worst, run);
            run.size = 0;
        }
    }
    rank(worst, run);
}

static void repair(Weave *weave, Trouble trouble) {
    Arc *arc = trouble.arc;
    int middle = 0;
    while (middle < arc->path.count - 1 && !same_corner(arc->path.corners[middle], trouble.at))
        middle++;
    /* An earlier repair has taken the seam away from there. */
    if (middle == arc->path.count - 1)
        return;
    const int end = middle > arc->path.count / 2;
    const bool is_near = (end ? arc->path.count - middle : middle) < JUNCTION_NEAR;
    if (is_near && arc->junctions[end] != NO_JUNCTION &&
        weave_move_junction(weave, arc->junctions[end], JUNCTION_REACH, REPAIRING, REPAIR_MARGIN))
        return;
    const Span span = weave_span(weave, arc, &middle, REPAIR_REACH);
    if (!weave_reroute(weave, arc, span, REPAIRING, REPAIR_MARGIN))
        settle(weave, arc, span.first, span.last);
}

void steady_follow(Weave *weave, i64 frame) {
    const Network *network = &weave->network;
    Trouble worst[REPAIRS_A_FRAME] = {{0}};
    for (int index = 0; index < network->arc_count; index++)
        find_troubles(weave, &network->arcs[index], worst);
    for (int place = 0; place < REPAIRS_A_FRAME && worst[place].size; place++)
        repair(weave, worst[place]);
    if (worst->size || frame % REVIEW_FRAMES || !network->arc_count)
        return;
    const i64 review = frame / REVIEW_FRAMES;
    Arc *arc = &network->arcs[review % network->arc_count];
    /* A loop turns with each look, so the next look is at another part. */
    int middle = arc->is_loop
                     ? arc->path.count * 3 / 4
                     : (int)(review / network->arc_count * REPAIR_REACH % (arc->path.count));
    weave_reroute(weave, arc, weave_span(weave, arc, &middle, 2 * REPAIR_REACH), REVIEWING,
                  REVIEW_MARGIN);
}

static void finish_near_subjects(const Weave *weave, const Pair *pair, const u8 *wanted,
                                 u8 *shown) {
    const Layout *layout = weave->pairs.layout;
    for (int y = 0; y < pair->height; y++) {
        const u8 *danger = weave->pairs.danger + pair->first +
                           (size_t)(y + WINDOW_PAD) * pair->stride + WINDOW_PAD;
        u8 most = 0;
        for (int x = 0; x < pair->width; x++)
            most = MAX(most, danger[x]);
        for (int x = 0; x < pair->width && most > SUDDEN_DANGER; x++) {
            if (danger[x] <= SUDDEN_DANGER)
                continue;
            const ptrdiff_t one = layer_cell(layout, pair->layers[0], pair->x + x, pair->y + y);
            const ptrdiff_t other = layer_cell(layout, pair->layers[1], pair->x + x, pair->y + y);
            if (one >= 0 && other >= 0 &&
                shown[one] + shown[other] == wanted[one] + wanted[other]) {
                shown[one] = wanted[one];
                shown[other] = wanted[other];
            }
        }
    }
}

bool steady_fade(const Weave *weave, const u8 *wanted, u8 *shown) {
    for (int index = 0; index < weave->pairs.count; index++)
        finish_near_subjects(weave, &weave->pairs.list[index], wanted, shown);
    u8 differs = 0;
    for (size_t cell = 0, count = weave->pairs.layout->cells; cell < count; cell++) {
        const u8 low = (u8)(MAX(shown[cell], FADE_STEP) - FADE_STEP);
        const u8 high = (u8)(MIN(shown[cell], 255 - FADE_STEP) + FADE_STEP);
        shown[cell] = CLAMP(wanted[cell], low, high);
        differs |= shown[cell] ^ wanted[cell];
    }
    return !differs;
}
