#include "seam/pins.h"

#include "base/util.h"

static i64 squared_distance(const SeamCanvas *canvas, WeftCorner a, WeftCorner b) {
    const i64 across = abs(a.x - b.x), down = a.y - b.y;
    const i64 shorter = canvas->wrap ? MIN(across, canvas->width - across) : across;
    return shorter * shorter + down * down;
}

/* The arc of the pin's two layers that comes nearest to it, and where. */
static Arc *nearest_arc(const Weave *weave, const WeftSeamPin *pin, int *middle) {
    const Pair *pair = pairs_find(&weave->pairs, pin->layers[0], pin->layers[1]);
    const Network *network = &weave->network;
    Arc *nearest = NULL;
    i64 least = INT64_MAX;
    for (Arc *arc = network->arcs; arc < network->arcs + network->arc_count; arc++)
        for (int at = 0; &weave->pairs.list[arc->pair] == pair && at + 1 < arc->path.count; at++) {
            const i64 distance =
                squared_distance(&weave->pairs.layout->canvas, arc->path.corners[at], pin->at);
            if (distance < least) {
                least = distance;
                nearest = arc;
                *middle = at;
            }
        }
    return nearest;
}

/* A pin that is dragged along one span is served again and again from the same two trees. */
static void grow_trees(Weave *weave, const Arc *arc, Span span, Loyalty loyalty) {
    if (weave->grown.arc == arc && weave->grown.version == weave->version &&
        same_corner(weave->grown.ends[0], span.corners[span.first]) &&
        same_corner(weave->grown.ends[1], span.corners[span.last]))
        return;
    Query queries[2];
    for (int end = 0; end < 2; end++) {
        queries[end] = weave_query(weave, arc, span, loyalty);
        queries[end].source = weave->grown.ends[end] = span.corners[end ? span.last : span.first];
    }
    search_both(&weave->searcher, queries);
    weave->grown.arc = arc;
    weave->grown.version = weave->version;
}

static WeftCorner nearest_reached(const Searcher *searcher, WeftCorner wanted) {
    const Tree *tree = searcher->trees;
    WeftCorner nearest = wanted;
    i64 least = tree_distance(searcher, tree, wanted) == UNREACHED ? INT64_MAX : 0;
    for (int vertex = 0; least && vertex < tree->pair->vertices; vertex++) {
        if (tree->distances[vertex] == UNREACHED)
            continue;
        const WeftCorner at = pair_corner(searcher->pairs, tree->pair, vertex);
        const i64 distance = squared_distance(&searcher->pairs->layout->canvas, at, wanted);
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

/* Both ways may reach the pin along one line, and would enclose nothing. Then the second keeps
 * clear of the first. */
static bool lead_through(Weave *weave, const Arc *arc, Span span, WeftCorner at, Loyalty loyalty) {
    Searcher *searcher = &weave->searcher;
    Path *draft = &weave->drafts[0];
    const Change change = {arc, span, draft};
    draft->count = 0;
    if (tree_distance(searcher, &searcher->trees[1], at) == UNREACHED ||
        !tree_append(searcher, &searcher->trees[0], at, false, draft))
        return false;
    const int joint = draft->count - 1;
    if (tree_append(searcher, &searcher->trees[1], at, true, draft) &&
        !touches_itself(draft, joint) && weave_replace(weave, &change, 1))
        return true;
    Query query = weave_query(weave, arc, span, loyalty);
    query.source = at;
    query.goal = &span.corners[span.last];
    query.shunned = (Span){draft->corners, 0, joint - 1};
    search(searcher, &query, &searcher->trees[2]);
    draft->count = joint + 1;
    return tree_distance(searcher, &searcher->trees[2], *query.goal) != UNREACHED &&
           tree_append(searcher, &searcher->trees[2], *query.goal, false, draft) &&
           weave_replace(weave, &change, 1);
}

static void apply_pin(Weave *weave, const WeftSeamPin *pin, Loyalty loyalty) {
    enum { LOOP_SECTORS = 8, ATTEMPTS = 4 };
    int middle = 0;
    Arc *arc = nearest_arc(weave, pin, &middle);
    if (!arc)
        return;
    /* A loop has no ends. Those that stand in for them stay put while a pin moves a little. */
    const int sector = (arc->path.count - 1) / LOOP_SECTORS;
    const int beyond = arc->is_loop && sector && !weave->anchor_count ? middle % sector : 0;
    middle -= beyond;
    const Span span = weave_span(weave, arc, &middle, ANY_LENGTH);
    const WeftCorner home = span.corners[middle + beyond];
    const int *layers = weave->pairs.list[arc->pair].layers;
    grow_trees(weave, arc, span, loyalty);
    /* At the very edge of an overlap there may be no room for both ways. */
    WeftCorner at = nearest_reached(&weave->searcher, pin->at);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (lead_through(weave, arc, span, at, loyalty)) {
            weave->anchors[weave->anchor_count++] = (WeftSeamPin){{layers[0], layers[1]}, at};
            return;
        }
        const bool passes_join = abs(home.x - at.x) > weave->pairs.layout->canvas.width / 2;
        const int across = ((home.x > at.x) - (home.x < at.x)) * (passes_join ? -1 : 1);
        at = (WeftCorner){canvas_column(&weave->pairs.layout->canvas, at.x + across),
                          at.y + (home.y > at.y) - (home.y < at.y)};
        at = nearest_reached(&weave->searcher, at);
    }
}

void pins_apply(Weave *weave, Unpinned *unpinned, const WeftSeamPin *pins, int count,
                Loyalty loyalty) {
    const bool is_current = unpinned->pinned_version == weave->version;
    const int old_count = weave->anchor_count;
    weave->anchor_count = 0;
    for (int index = 0, middle = 0; index < old_count && !is_current; index++)
        weave_reroute_arc(weave, nearest_arc(weave, &weave->anchors[index], &middle), NO_LOYALTY,
                          0);
    if (is_current)
        snapshot_restore(&unpinned->snapshot, weave);
    else
        snapshot_take(&unpinned->snapshot, weave);
    const u64 latest = weave->version;
    weave->version = unpinned->version = is_current ? unpinned->version : latest;
    for (int index = 0; index < count; index++) {
        apply_pin(weave, &pins[index], loyalty);
        /* No number may stand for two states. */
        weave->version = latest + 1 + (u64)index;
    }
    unpinned->pinned_version = weave->version = latest + 1 + (u64)count;
}
