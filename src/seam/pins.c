#include "seam/pins.h"

#include "base/util.h"

static i64 squared_distance(const SeamGrid *grid, WeftCorner a, WeftCorner b) {
    const i64 across = abs(a.x - b.x), down = a.y - b.y;
    const i64 shorter = grid->wrap ? MIN(across, grid->width - across) : across;
    return shorter * shorter + down * down;
}

/* Returns the arc between the pin's two layers that passes nearest to it, and sets `middle` to the
 * index of the nearest corner. */
static Arc *nearest_arc(const SeamOptimizer *optimizer, const WeftSeamPin *pin, int *middle) {
    const Pair *pair = pairs_find(&optimizer->pairs, pin->layers[0], pin->layers[1]);
    const Network *network = &optimizer->network;
    Arc *nearest = NULL;
    i64 least = INT64_MAX;
    for (Arc *arc = network->arcs; arc < network->arcs + network->arc_count; arc++)
        for (int at = 0; &optimizer->pairs.list[arc->pair] == pair && at + 1 < arc->path.count;
             at++) {
            const i64 distance =
                squared_distance(&optimizer->pairs.layout->grid, arc->path.corners[at], pin->at);
            if (distance < least) {
                least = distance;
                nearest = arc;
                *middle = at;
            }
        }
    return nearest;
}

/* Computes the shortest-path trees from both ends of the span. They are cached, since a pin that is
 * being dragged needs the same two trees again and again. */
static void grow_trees(SeamOptimizer *optimizer, const Arc *arc, Span span, Hysteresis hysteresis) {
    if (optimizer->cached_trees.arc == arc &&
        optimizer->cached_trees.version == optimizer->version &&
        same_corner(optimizer->cached_trees.ends[0], span.corners[span.first]) &&
        same_corner(optimizer->cached_trees.ends[1], span.corners[span.last]))
        return;
    Query queries[2];
    for (int end = 0; end < 2; end++) {
        queries[end] = optimizer_query(optimizer, arc, span, hysteresis);
        queries[end].source = optimizer->cached_trees.ends[end] =
            span.corners[end ? span.last : span.first];
    }
    search_all(&optimizer->searcher, queries, 2);
    optimizer->cached_trees.arc = arc;
    optimizer->cached_trees.version = optimizer->version;
}

static WeftCorner nearest_reached(const Searcher *searcher, WeftCorner wanted) {
    const Tree *tree = searcher->trees;
    WeftCorner nearest = wanted;
    i64 least = tree_distance(searcher, tree, wanted) == UNREACHED ? INT64_MAX : 0;
    for (int vertex = 0; least && vertex < tree->pair->vertices; vertex++) {
        if (tree->distances[vertex] == UNREACHED)
            continue;
        const WeftCorner at = pair_corner(searcher->pairs, tree->pair, vertex);
        const i64 distance = squared_distance(&searcher->pairs->layout->grid, at, wanted);
        if (distance < least) {
            least = distance;
            nearest = at;
        }
    }
    return nearest;
}

static bool touches_itself(const Path *path, int joint) {
    for (int before = 0; before < joint; before++)
        for (int after = joint + 1; after < path->count; after++)
            if (same_corner(path->corners[before], path->corners[after]))
                return true;
    return false;
}

/* Reroutes the span through the corner `at`. The shortest paths from its two ends may share their
 * last stretch, which would make a spur. In that case the second half is searched again with the
 * first half blocked. */
static bool route_through(SeamOptimizer *optimizer, const Arc *arc, Span span, WeftCorner at,
                          Hysteresis hysteresis) {
    Searcher *searcher = &optimizer->searcher;
    Path *candidate = &optimizer->candidates[0];
    const PathChange change = {arc, span, candidate};
    candidate->count = 0;
    if (tree_distance(searcher, &searcher->trees[1], at) == UNREACHED ||
        !tree_append(searcher, &searcher->trees[0], at, false, candidate))
        return false;
    const int joint = candidate->count - 1;
    if (tree_append(searcher, &searcher->trees[1], at, true, candidate) &&
        !touches_itself(candidate, joint) && optimizer_replace(optimizer, &change, 1))
        return true;
    Query query = optimizer_query(optimizer, arc, span, hysteresis);
    query.source = at;
    query.goal = &span.corners[span.last];
    query.blocked = (Span){candidate->corners, 0, joint - 1};
    search(searcher, &query, &searcher->trees[2]);
    candidate->count = joint + 1;
    return tree_distance(searcher, &searcher->trees[2], *query.goal) != UNREACHED &&
           tree_append(searcher, &searcher->trees[2], *query.goal, false, candidate) &&
           optimizer_replace(optimizer, &change, 1);
}

static void apply_pin(SeamOptimizer *optimizer, const WeftSeamPin *pin, Hysteresis hysteresis) {
    enum { LOOP_SECTORS = 8, ATTEMPTS = 4 };
    int middle = 0;
    Arc *arc = nearest_arc(optimizer, pin, &middle);
    if (!arc || optimizer->pairs.list[arc->pair].age == UNMEASURED)
        return;
    /* A loop has no ends, so the span's ends are chosen relative to the pin. Rounding to a sector
     * keeps them, and so the cached trees, the same while the pin moves a little. */
    const int sector = (arc->path.count - 1) / LOOP_SECTORS;
    const int beyond = arc->is_loop && sector && !optimizer->placed_pin_count ? middle % sector : 0;
    middle -= beyond;
    const Span span = optimizer_span(optimizer, arc, &middle, ANY_LENGTH);
    const WeftCorner on_seam = span.corners[middle + beyond];
    const int *layers = optimizer->pairs.list[arc->pair].layers;
    grow_trees(optimizer, arc, span, hysteresis);
    /* At the very edge of an overlap there may be no room for a path in and a path out, so each
     * further attempt moves one cell towards the present seam. */
    WeftCorner at = nearest_reached(&optimizer->searcher, pin->at);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (route_through(optimizer, arc, span, at, hysteresis)) {
            optimizer->placed_pins[optimizer->placed_pin_count++] =
                (WeftSeamPin){{layers[0], layers[1]}, at};
            return;
        }
        const bool passes_wrap = abs(on_seam.x - at.x) > optimizer->pairs.layout->grid.width / 2;
        const int across = ((on_seam.x > at.x) - (on_seam.x < at.x)) * (passes_wrap ? -1 : 1);
        at = (WeftCorner){grid_column(&optimizer->pairs.layout->grid, at.x + across),
                          at.y + (on_seam.y > at.y) - (on_seam.y < at.y)};
        at = nearest_reached(&optimizer->searcher, at);
    }
}

void pins_apply(SeamOptimizer *optimizer, Unpinned *unpinned, const WeftSeamPin *pins, int count,
                Hysteresis hysteresis) {
    const bool is_current = unpinned->pinned_version == optimizer->version;
    const int old_count = optimizer->placed_pin_count;
    optimizer->placed_pin_count = 0;
    for (int index = 0, middle = 0; index < old_count && !is_current; index++)
        optimizer_reroute_arc(optimizer,
                              nearest_arc(optimizer, &optimizer->placed_pins[index], &middle),
                              NO_HYSTERESIS, 0);
    if (is_current)
        snapshot_restore(&unpinned->snapshot, optimizer);
    else
        snapshot_take(&unpinned->snapshot, optimizer);
    const u64 latest = optimizer->version;
    optimizer->version = unpinned->version = is_current ? unpinned->version : latest;
    for (int index = 0; index < count; index++) {
        apply_pin(optimizer, &pins[index], hysteresis);
        /* A version number must never be reused for a different state. */
        optimizer->version = latest + 1 + (u64)index;
    }
    unpinned->pinned_version = optimizer->version = latest + 1 + (u64)count;
}
