#include "seam/moves.h"

#include "base/util.h"

#include <string.h>

/* A loop is rerouted but for this share at each side of its anchor, and shorter ones not at all. */
enum { LOOP_GAP_SHARE = 8, SHORTEST_LOOP = 4 * LOOP_GAP_SHARE, MOST_ROUNDS = 6 };

void weave_plan(Weave *weave, Arena *arena, const Layout *layout, u16 *labels, CostArgs costs) {
    network_trace(&weave->network, arena, &layout->canvas, labels);
    pairs_plan(&weave->pairs, arena, layout, &weave->network, costs);
    searcher_plan(&weave->searcher, arena, &weave->pairs);
    territory_plan(&weave->territory, arena, layout, labels);
    const size_t longest = (size_t)weave->network.longest + 1;
    for (Path *draft = weave->drafts; draft < weave->drafts + MOST_ARMS; draft++)
        *draft = (Path){arena_host(arena, longest * sizeof(WeftCorner)), 0, (int)longest};
    weave->draft_costs = arena_host(arena, longest * sizeof(u16));
    weave->anchors = arena_host(arena, WEFT_MAX_PINS * sizeof(WeftSeamPin));
}

static bool is_anchored(const Weave *weave, const Arc *arc, int at) {
    const int *layers = weave->pairs.list[arc->pair].layers;
    for (const WeftSeamPin *pin = weave->anchors; pin < weave->anchors + weave->anchor_count; pin++)
        if (same_corner(pin->at, arc->path.corners[at]) && pin->layers[0] == layers[0] &&
            pin->layers[1] == layers[1])
            return true;
    return false;
}

static void rotate(void *items, void *spare, size_t size, size_t count, size_t first) {
    memcpy(spare, items, first * size);
    memmove(items, (u8 *)items + first * size, (count - first) * size);
    memcpy((u8 *)items + (count - first) * size, spare, first * size);
}

Span weave_span(const Weave *weave, Arc *arc, int *middle, int reach) {
    const int steps = arc->path.count - 1;
    if (arc->is_loop) {
        const size_t first = (size_t)((*middle + steps - steps / 2) % steps);
        rotate(arc->path.corners, weave->drafts[0].corners, sizeof(WeftCorner), (size_t)steps,
               first);
        rotate(arc->laid, weave->draft_costs, sizeof(u16), (size_t)steps, first);
        arc->path.corners[steps] = arc->path.corners[0];
        *middle = steps / 2;
        reach = steps < SHORTEST_LOOP ? 0 : MIN(reach, steps / 2 - steps / LOOP_GAP_SHARE);
    }
    Span span = {arc->path.corners, *middle, *middle};
    while (span.first > MAX(*middle - reach, 0) && !is_anchored(weave, arc, span.first))
        span.first--;
    while (span.last < MIN(*middle + reach, steps) &&
           (span.last == *middle || !is_anchored(weave, arc, span.last)))
        span.last++;
    return span;
}

Query weave_query(const Weave *weave, const Arc *arc, Span span, Loyalty loyalty) {
    const Pair *pair = &weave->pairs.list[arc->pair];
    const bool has_others = weave->pairs.layout->count > 2;
    /* Or a span that starts at a pin would go back the way the seam came, and so drop the pin. */
    const Span whole = {weave->anchor_count ? arc->path.corners : NULL, 0, arc->path.count - 1};
    return (Query){.pair = pair,
                   .whole = whole,
                   .source = span.corners[span.first],
                   .limit = UNREACHED - 1,
                   .own = span,
                   .loyalty = loyalty,
                   .cut = arc->is_loop
                              ? pair->phases[pair_vertex(&weave->pairs, pair, arc->path.corners[0])]
                              : NO_CUT,
                   .claims = has_others ? weave->territory.claims : NULL,
                   .allowed = {arc->layers[0], arc->layers[1], arc->layers[0], arc->layers[0]}};
}

static void splice(const Weave *weave, const Change *change) {
    Arc *arc = &weave->network.arcs[change->arc - weave->network.arcs];
    const Span before = change->before;
    const Path *after = change->after;
    const size_t rest = (size_t)(arc->path.count - 1 - before.last);
    WeftCorner *corners = arc->path.corners + before.first;
    u16 *laid = arc->laid + before.first;
    memmove(corners + after->count, arc->path.corners + before.last + 1, rest * sizeof *corners);
    memmove(laid + after->count - 1, arc->laid + before.last, rest * sizeof *laid);
    memcpy(corners, after->corners, (size_t)after->count * sizeof *corners);
    arc->path.count = before.first + after->count + (int)rest;
    for (int at = 0; at + 1 < after->count; at++)
        laid[at] = (u16)pair_step_cost(&weave->pairs, &weave->pairs.list[arc->pair], corners[at],
                                       corners[at + 1]);
}

bool weave_replace(Weave *weave, const Change *changes, int count) {
    for (const Change *change = changes; change < changes + count; change++)
        if (change->arc->path.count - (change->before.last - change->before.first) +
                change->after->count >
            change->arc->path.capacity)
            return false;
    if (!territory_change(&weave->territory, changes, count))
        return false;
    for (int index = 0; index < count; index++)
        splice(weave, &changes[index]);
    weave->version++;
    return true;
}

static u32 limit_below(u64 cost, u32 margin) {
    return (u32)MIN(cost - margin - 1, UNREACHED - 1);
}

bool weave_reroute(Weave *weave, Arc *arc, Span span, Loyalty loyalty, u32 margin) {
    Query query = weave_query(weave, arc, span, loyalty);
    const u64 cost = span_cost(&weave->pairs, query.pair, span, loyalty);
    const WeftCorner goal = span.corners[span.last];
    if (cost <= margin || same_corner(goal, query.source))
        return false;
    Tree *tree = &weave->searcher.trees[2];
    query.goal = &goal;
    query.limit = limit_below(cost, margin);
    search(&weave->searcher, &query, tree);
    Path *draft = &weave->drafts[0];
    draft->count = 0;
    return tree_distance(&weave->searcher, tree, goal) != UNREACHED &&
           tree_append(&weave->searcher, tree, goal, false, draft) &&
           weave_replace(weave, &(Change){arc, span, draft}, 1);
}

bool weave_reroute_arc(Weave *weave, Arc *arc, Loyalty loyalty, u32 margin) {
    bool moved = false;
    /* A loop's anchor goes to the far side and back. Pins leave it in more parts than two. */
    for (int turn = 0; arc->is_loop && turn < (weave->anchor_count ? 4 : 2); turn++) {
        int middle = weave->anchor_count ? arc->path.count * 3 / 4 : 0;
        moved |=
            weave_reroute(weave, arc, weave_span(weave, arc, &middle, ANY_LENGTH), loyalty, margin);
    }
    for (int middle = 0; !arc->is_loop && middle < arc->path.count - 1;) {
        const Span span = weave_span(weave, arc, &middle, ANY_LENGTH);
        const int rest = arc->path.count - span.last;
        moved |= weave_reroute(weave, arc, span, loyalty, margin);
        middle = arc->path.count - rest;
    }
    return moved;
}

/* Where the trees' distances have the least sum, if that is at most `limit`. */
static bool find_meeting(const Searcher *searcher, int count, u32 limit, WeftCorner *meeting) {
    const Tree *trees = searcher->trees;
    u64 least = (u64)limit + 1;
    for (int vertex = 0; vertex < trees->pair->vertices; vertex++) {
        u64 sum = trees->distances[vertex];
        if (sum >= least)
            continue;
        const WeftCorner at = pair_corner(searcher->pairs, trees->pair, vertex);
        for (int arm = 1; arm < count && sum < least; arm++)
            sum += tree_distance(searcher, &trees[arm], at);
        if (sum < least) {
            least = sum;
            *meeting = at;
        }
    }
    return least <= limit;
}

/* Lists the spanes that lead to the junction, and returns their cost; 0 if it cannot move. */
static u64 gather_arms(Weave *weave, const Junction *junction, int reach, Loyalty loyalty,
                       Change changes[MOST_ARMS]) {
    u64 cost = 0;
    for (int index = 0; index < junction->count; index++) {
        const Arm arm = junction->arms[index];
        Arc *arc = &weave->network.arcs[arm.arc];
        int end = arm.end ? arc->path.count - 1 : 0;
        if (arc->junctions[0] == arc->junctions[1] || is_anchored(weave, arc, end))
            return 0;
        changes[index] = (Change){arc, weave_span(weave, arc, &end, reach), &weave->drafts[index]};
        cost +=
            span_cost(&weave->pairs, &weave->pairs.list[arc->pair], changes[index].before, loyalty);
    }
    return cost;
}

bool weave_move_junction(Weave *weave, int index, int reach, Loyalty loyalty, u32 margin) {
    const Junction *junction = &weave->network.junctions[index];
    Searcher *searcher = &weave->searcher;
    Change changes[MOST_ARMS];
    const u64 cost = gather_arms(weave, junction, reach, loyalty, changes);
    if (cost <= margin)
        return false;
    weave->grown.arc = NULL;
    for (int arm = 0; arm < junction->count; arm++) {
        const Span span = changes[arm].before;
        Query query = weave_query(weave, changes[arm].arc, span, loyalty);
        query.source = span.corners[junction->arms[arm].end ? span.first : span.last];
        query.limit = limit_below(cost, margin);
        /* Seen from the junction, each arm has another of its layers at the left. */
        for (int other = 0; other < junction->count; other++)
            query.allowed[other] = changes[other].arc->layers[junction->arms[other].end];
        search(searcher, &query, &searcher->trees[arm]);
    }
    WeftCorner meeting;
    if (!find_meeting(searcher, junction->count, limit_below(cost, margin), &meeting))
        return false;
    for (int arm = 0; arm < junction->count; arm++) {
        weave->drafts[arm].count = 0;
        if (!tree_append(searcher, &searcher->trees[arm], meeting, !junction->arms[arm].end,
                         &weave->drafts[arm]))
            return false;
    }
    return weave_replace(weave, changes, junction->count);
}

void weave_refine(Weave *weave, Loyalty loyalty) {
    Network *network = &weave->network;
    bool moved = true;
    /* Loyalty is to wherever a seam is, so with it a second round finds little. */
    for (int round = 0; round < (loyalty.toll ? 1 : MOST_ROUNDS) && moved; round++) {
        moved = false;
        for (int junction = 0; junction < network->junction_count; junction++)
            moved |= weave_move_junction(weave, junction, ANY_LENGTH, loyalty, 0);
        for (Arc *arc = network->arcs; arc < network->arcs + network->arc_count; arc++)
            moved |= weave_reroute_arc(weave, arc, loyalty, 0);
    }
}
