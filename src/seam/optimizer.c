#include "seam/optimizer.h"

#include "base/util.h"

#include <string.h>

/* When a loop is rerouted, an eighth of it stays fixed on each side of its first corner. Loops of
 * fewer than SHORTEST_LOOP steps are not rerouted. */
enum { LOOP_GAP_DIVISOR = 8, SHORTEST_LOOP = 4 * LOOP_GAP_DIVISOR, MAX_ROUNDS = 6 };

void optimizer_plan(SeamOptimizer *optimizer, Arena *arena, const Layout *layout, u16 *labels,
                    CostArgs costs, const u16 *off_centre_costs) {
    network_trace(&optimizer->network, arena, &layout->grid, labels);
    pairs_plan(&optimizer->pairs, arena, layout, &optimizer->network, costs, off_centre_costs);
    searcher_plan(&optimizer->searcher, arena, &optimizer->pairs);
    label_map_plan(&optimizer->label_map, arena, layout, labels);
    const size_t longest = (size_t)optimizer->network.longest + 1;
    for (Path *candidate = optimizer->candidates; candidate < optimizer->candidates + MAX_ARMS;
         candidate++)
        *candidate = (Path){arena_host(arena, longest * sizeof(WeftCorner)), 0, (int)longest};
    optimizer->spare_costs = arena_host(arena, longest * sizeof(u16));
    optimizer->placed_pins = arena_host(arena, WEFT_MAX_PINS * sizeof(WeftSeamPin));
}

static bool is_pinned(const SeamOptimizer *optimizer, const Arc *arc, int at) {
    const int *layers = optimizer->pairs.list[arc->pair].layers;
    for (const WeftSeamPin *pin = optimizer->placed_pins;
         pin < optimizer->placed_pins + optimizer->placed_pin_count; pin++)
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

Span optimizer_span(const SeamOptimizer *optimizer, Arc *arc, int *middle, int reach) {
    const int steps = arc->path.count - 1;
    if (arc->is_loop) {
        const size_t first = (size_t)((*middle + steps - steps / 2) % steps);
        rotate(arc->path.corners, optimizer->candidates[0].corners, sizeof(WeftCorner),
               (size_t)steps, first);
        rotate(arc->baseline_costs, optimizer->spare_costs, sizeof(u16), (size_t)steps, first);
        arc->path.corners[steps] = arc->path.corners[0];
        *middle = steps / 2;
        reach = steps < SHORTEST_LOOP ? 0 : MIN(reach, steps / 2 - steps / LOOP_GAP_DIVISOR);
    }
    Span span = {arc->path.corners, *middle, *middle};
    while (span.first > MAX(*middle - reach, 0) && !is_pinned(optimizer, arc, span.first))
        span.first--;
    while (span.last < MIN(*middle + reach, steps) &&
           (span.last == *middle || !is_pinned(optimizer, arc, span.last)))
        span.last++;
    return span;
}

Query optimizer_query(const SeamOptimizer *optimizer, const Arc *arc, Span span,
                      Hysteresis hysteresis) {
    const Pair *pair = &optimizer->pairs.list[arc->pair];
    const bool has_others = optimizer->pairs.layout->count > 2;
    /* The rest of the arc is blocked when there are pins. Otherwise a span that starts at a pin
     * could double back along the seam, which would undo the pin. */
    const Span whole = {optimizer->placed_pin_count ? arc->path.corners : NULL, 0,
                        arc->path.count - 1};
    return (Query){
        .pair = pair,
        .whole = whole,
        .source = span.corners[span.first],
        .limit = UNREACHED - 1,
        .current = span,
        .hysteresis = hysteresis,
        .cut = arc->is_loop
                   ? pair->phases[pair_vertex(&optimizer->pairs, pair, arc->path.corners[0])]
                   : NO_CUT,
        .regions = has_others ? optimizer->label_map.regions : NULL,
        .allowed = {arc->layers[0], arc->layers[1], arc->layers[0], arc->layers[0]}};
}

static void splice(const SeamOptimizer *optimizer, const PathChange *change) {
    Arc *arc = &optimizer->network.arcs[change->arc - optimizer->network.arcs];
    const Span before = change->before;
    const Path *after = change->after;
    const size_t rest = (size_t)(arc->path.count - 1 - before.last);
    WeftCorner *corners = arc->path.corners + before.first;
    u16 *baseline_costs = arc->baseline_costs + before.first;
    memmove(corners + after->count, arc->path.corners + before.last + 1, rest * sizeof *corners);
    memmove(baseline_costs + after->count - 1, arc->baseline_costs + before.last,
            rest * sizeof *baseline_costs);
    memcpy(corners, after->corners, (size_t)after->count * sizeof *corners);
    arc->path.count = before.first + after->count + (int)rest;
    for (int at = 0; at + 1 < after->count; at++)
        baseline_costs[at] = (u16)pair_step_cost(
            &optimizer->pairs, &optimizer->pairs.list[arc->pair], corners[at], corners[at + 1]);
}

bool optimizer_replace(SeamOptimizer *optimizer, const PathChange *changes, int count) {
    for (const PathChange *change = changes; change < changes + count; change++)
        if (change->arc->path.count - (change->before.last - change->before.first) +
                change->after->count >
            change->arc->path.capacity)
            return false;
    if (!label_map_apply(&optimizer->label_map, changes, count))
        return false;
    for (int index = 0; index < count; index++)
        splice(optimizer, &changes[index]);
    optimizer->version++;
    return true;
}

static u32 limit_below(u64 cost, u32 margin) {
    return (u32)MIN(cost - margin - 1, UNREACHED - 1);
}

bool optimizer_reroute(SeamOptimizer *optimizer, Arc *arc, Span span, Hysteresis hysteresis,
                       u32 margin) {
    Query query = optimizer_query(optimizer, arc, span, hysteresis);
    const u64 cost = span_cost(&optimizer->pairs, query.pair, span, hysteresis);
    const WeftCorner goal = span.corners[span.last];
    if (cost <= margin || same_corner(goal, query.source) || query.pair->age == UNMEASURED)
        return false;
    Tree *tree = &optimizer->searcher.trees[2];
    query.goal = &goal;
    query.limit = limit_below(cost, margin);
    search(&optimizer->searcher, &query, tree);
    Path *candidate = &optimizer->candidates[0];
    candidate->count = 0;
    return tree_distance(&optimizer->searcher, tree, goal) != UNREACHED &&
           tree_append(&optimizer->searcher, tree, goal, false, candidate) &&
           optimizer_replace(optimizer, &(PathChange){arc, span, candidate}, 1);
}

bool optimizer_reroute_arc(SeamOptimizer *optimizer, Arc *arc, Hysteresis hysteresis, u32 margin) {
    bool moved = false;
    /* Part of a loop stays fixed in each search, so it is searched again from the opposite side.
     * Pins split it into more parts, which takes more searches. */
    for (int turn = 0; arc->is_loop && turn < (optimizer->placed_pin_count ? 4 : 2); turn++) {
        int middle = optimizer->placed_pin_count ? arc->path.count * 3 / 4 : 0;
        moved |=
            optimizer_reroute(optimizer, arc, optimizer_span(optimizer, arc, &middle, ANY_LENGTH),
                              hysteresis, margin);
    }
    for (int middle = 0; !arc->is_loop && middle < arc->path.count - 1;) {
        const Span span = optimizer_span(optimizer, arc, &middle, ANY_LENGTH);
        const int rest = arc->path.count - span.last;
        moved |= optimizer_reroute(optimizer, arc, span, hysteresis, margin);
        middle = arc->path.count - rest;
    }
    return moved;
}

/* Finds the corner at which the trees' distances have the least sum. Returns false if that sum
 * exceeds `limit`. */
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

/* Lists the spans that lead to the junction and returns their cost, or 0 if the junction cannot
 * move. */
static u64 gather_arms(SeamOptimizer *optimizer, const Junction *junction, int reach,
                       Hysteresis hysteresis, PathChange changes[MAX_ARMS]) {
    u64 cost = 0;
    for (int index = 0; index < junction->count; index++) {
        const Arm arm = junction->arms[index];
        Arc *arc = &optimizer->network.arcs[arm.arc];
        int end = arm.end ? arc->path.count - 1 : 0;
        if (arc->junctions[0] == arc->junctions[1] || is_pinned(optimizer, arc, end) ||
            optimizer->pairs.list[arc->pair].age == UNMEASURED)
            return 0;
        changes[index] = (PathChange){arc, optimizer_span(optimizer, arc, &end, reach),
                                      &optimizer->candidates[index]};
        cost += span_cost(&optimizer->pairs, &optimizer->pairs.list[arc->pair],
                          changes[index].before, hysteresis);
    }
    return cost;
}

bool optimizer_move_junction(SeamOptimizer *optimizer, int index, int reach, Hysteresis hysteresis,
                             u32 margin) {
    const Junction *junction = &optimizer->network.junctions[index];
    Searcher *searcher = &optimizer->searcher;
    PathChange changes[MAX_ARMS];
    const u64 cost = gather_arms(optimizer, junction, reach, hysteresis, changes);
    if (cost <= margin)
        return false;
    optimizer->cached_trees.arc = NULL;
    Query queries[MAX_ARMS];
    for (int arm = 0; arm < junction->count; arm++) {
        const Span span = changes[arm].before;
        Query query = optimizer_query(optimizer, changes[arm].arc, span, hysteresis);
        query.source = span.corners[junction->arms[arm].end ? span.first : span.last];
        query.limit = limit_below(cost, margin);
        /* Looking out from the junction, each arm has a different layer on its left, so this lists
         * all the layers that meet there. */
        for (int other = 0; other < junction->count; other++)
            query.allowed[other] = changes[other].arc->layers[junction->arms[other].end];
        queries[arm] = query;
    }
    search_all(searcher, queries, junction->count);
    WeftCorner meeting;
    if (!find_meeting(searcher, junction->count, limit_below(cost, margin), &meeting))
        return false;
    for (int arm = 0; arm < junction->count; arm++) {
        optimizer->candidates[arm].count = 0;
        if (!tree_append(searcher, &searcher->trees[arm], meeting, !junction->arms[arm].end,
                         &optimizer->candidates[arm]))
            return false;
    }
    return optimizer_replace(optimizer, changes, junction->count);
}

void optimizer_refine(SeamOptimizer *optimizer, Hysteresis hysteresis) {
    Network *network = &optimizer->network;
    bool moved = true;
    /* A move penalty favours wherever the seams now are, so a second round would change little. */
    for (int round = 0; round < (hysteresis.move_penalty ? 1 : MAX_ROUNDS) && moved; round++) {
        moved = false;
        for (int junction = 0; junction < network->junction_count; junction++)
            moved |= optimizer_move_junction(optimizer, junction, ANY_LENGTH, hysteresis, 0);
        for (Arc *arc = network->arcs; arc < network->arcs + network->arc_count; arc++)
            moved |= optimizer_reroute_arc(optimizer, arc, hysteresis, 0);
    }
}
