/* Finding the patches that continue a picture into its gaps.
 *
 * Nodes take their patches from the outline inwards, each to fit what is seen and what the others
 * have laid, and then improve them in turn. The search is PatchMatch (Barnes et al., 2009): a node
 * tries its neighbours' offsets, and random ones. It runs on coarser copies first, where a patch
 * spans a whole kerb or lamp, and each level's result guides the next. */
#include "base/util.h"
#include "stitch/fill_features.h"

#include <stdint.h>
#include <string.h>

enum {
    /* A pixel counts this much if it is seen, and if other patches lie on it. Any other is compared
     * with the guide, which is the smooth fill and then the coarser level's result. */
    SEEN_WEIGHT = 16,
    LAID_WEIGHT = 8,
    SMOOTH_WEIGHT = 2,
    COARSER_WEIGHT = 1,
    CORE_REACH = 6, /* Pixels this near to the node count double. */
    PASSES = 3,
    FIRST_TRIES = 320,
    LATER_TRIES = 40,
    SEARCH_RADIUS = 192,
    DOUBLE_COST_DISTANCE = 400,
    MOST_BIAS = 16,
    /* These shares of its cost are paid by any patch, and by one with a neighbour's offset. */
    FULL_SHARE = 16,
    NEIGHBOUR_SHARE = 13,
    STRENGTH_SLACK = 12,
};

typedef struct Node {
    int index, depth;
} Node;

typedef struct Matcher Matcher;
struct Matcher {
    Features features; /* In a gap, they are the guide. */
    const Matcher *coarser;
    NodePatch *patches; /* Their biases are in the features, until the end. */
    /* The weighted sums of the patches that lie on each pixel of a gap, and their total weight. */
    u16 *votes[FEATURE_COUNT], *totals;
    u8 *strengths; /* for each node: the strongest texture on the outline near it, or 0 */
    u32 random;
};

/* What a node's patch should look like, and the best patch so far. */
typedef struct Search {
    int x, y;
    i16 values[FEATURE_COUNT][WINDOW_AREA], weights[WINDOW_AREA];
    u8 gap_mask[WINDOW_AREA]; /* 255 where the patch would show in a gap, and otherwise 0 */
    int total, most_strength;
    i64 cost;
    NodePatch best;
} Search;

/* This is Marsaglia's xorshift. It returns a number from -radius to radius. */
static int random_step(Matcher *matcher, int radius) {
    matcher->random ^= matcher->random << 13;
    matcher->random ^= matcher->random >> 17;
    matcher->random ^= matcher->random << 5;
    return (int)(matcher->random % (u32)(2 * radius + 1)) - radius;
}

/* Describes the nodes as if they were pixels. */
static Sketch node_lattice(const Sketch *sketch) {
    return (Sketch){node_columns(sketch), node_rows(sketch), .wraps = sketch->wraps};
}

static int pixel_weight(const Matcher *matcher, int at) {
    const u8 *kinds = matcher->features.sketch.kinds;
    if (at == NO_INDEX || kinds[at] == PIXEL_OUTSIDE)
        return 0;
    if (kinds[at] == PIXEL_SEEN)
        return SEEN_WEIGHT;
    return matcher->totals[at] ? LAID_WEIGHT : matcher->coarser ? COARSER_WEIGHT : SMOOTH_WEIGHT;
}

static void start_search(const Matcher *matcher, int node, Search *search) {
    const Features *features = &matcher->features;
    const Sketch *sketch = &features->sketch;
    *search = (Search){node % node_columns(sketch) * NODE_SPACING,
                       node / node_columns(sketch) * NODE_SPACING, .cost = INT64_MAX};
    search->most_strength = matcher->strengths[node] * 3 / 2 + STRENGTH_SLACK;
    int strength = 0, known = 0;
    for (int pixel = 0; pixel < WINDOW_AREA; pixel++) {
        const int x = pixel % WINDOW_SIDE - WINDOW_REACH, y = pixel / WINDOW_SIDE - WINDOW_REACH;
        const int at = sketch_index(sketch, search->x + x, search->y + y);
        const int weight = pixel_weight(matcher, at);
        for (int plane = 0; weight && plane < features->count; plane++)
            search->values[plane][pixel] =
                (i16)(matcher->totals[at] ? matcher->votes[plane][at] / matcher->totals[at]
                                          : features->planes[plane][at]);
        const int reach = MAX(abs(2 * x + 1), abs(2 * y + 1)) / 2;
        search->gap_mask[pixel] = weight && weight < SEEN_WEIGHT && reach < NODE_SPACING ? 255 : 0;
        search->weights[pixel] = (i16)(weight << (reach < CORE_REACH));
        search->total += search->weights[pixel];
        strength += weight >= LAID_WEIGHT ? search->values[FEATURE_STRENGTH][pixel] : 0;
        known += weight >= LAID_WEIGHT;
    }
    /* The smooth fill has no texture of its own, and so asks for as much as lies round it. */
    for (int pixel = 0; pixel < WINDOW_AREA; pixel++)
        if (search->weights[pixel] < LAID_WEIGHT && !search->values[FEATURE_STRENGTH][pixel])
            search->values[FEATURE_STRENGTH][pixel] = (i16)(strength / MAX(known, 1));
}

static void copy_window(const Features *features, int plane, int at, u8 window[WINDOW_AREA]) {
    const ptrdiff_t width = features->sketch.width;
    const u8 *corner = features->planes[plane] + at - WINDOW_REACH * (width + 1);
    for (ptrdiff_t row = 0; row < WINDOW_SIDE; row++)
        memcpy(window + row * WINDOW_SIDE, corner + row * width, WINDOW_SIDE);
}

/* No patch may be much busier than the outline near it, which keeps a spire out of the sky. */
static bool is_too_strong(const Search *search, const u8 strengths[WINDOW_AREA]) {
    u8 most = 0;
    for (int pixel = 0; pixel < WINDOW_AREA; pixel++) {
        const u8 shown = strengths[pixel] & search->gap_mask[pixel];
        most = MAX(most, shown);
    }
    return most > search->most_strength;
}

/* Returns the weighted sum of squared differences in one plane, and sets that of the differences.
 */
static i32 compare_windows(const Search *search, int plane, const u8 window[WINDOW_AREA],
                           i32 *sum) {
    i32 differences = 0, squares = 0;
    for (int pixel = 0; pixel < WINDOW_AREA; pixel++) {
        const i16 difference = (i16)(search->values[plane][pixel] - window[pixel]);
        differences += difference * search->weights[pixel];
        squares += (i16)(difference * search->weights[pixel]) * difference;
    }
    *sum = differences;
    return squares;
}

/* A small difference in mean colour is partly forgiven, since it is corrected later. A patch from
 * afar costs more, as it is more likely to show something else. `share` scales the cost. */
static void try_patch(const Matcher *matcher, Search *search, int x, int y, int share) {
    const Features *features = &matcher->features;
    const int at = sketch_index(&features->sketch, x, y), width = features->sketch.width;
    if (at == NO_INDEX || !features->is_source[at])
        return;
    const int across = abs(at % width - search->x);
    const int distance =
        abs(y - search->y) + (features->sketch.wraps ? MIN(across, width - across) : across);
    NodePatch patch = {at % width, y, {0}};
    i64 cost = 0;
    for (int plane = 0; plane < features->count; plane++) {
        u8 window[WINDOW_AREA];
        copy_window(features, plane, at, window);
        if (plane == FEATURE_STRENGTH && is_too_strong(search, window))
            return;
        i32 sum;
        const i32 squares = compare_windows(search, plane, window, &sum);
        const i64 bias = plane ? CLAMP(sum / MAX(search->total, 1), -MOST_BIAS, MOST_BIAS) : 0;
        cost += (squares - bias * sum * 5 / 8) * share * (DOUBLE_COST_DISTANCE + distance);
        if (cost >= search->cost)
            return;
        if (plane)
            patch.biases[plane - 1] = (int)bias * 3 / 4;
    }
    search->cost = cost;
    search->best = patch;
}

/* Tries the offsets of the nodes round this one, on a level that is `factor` times coarser. They
 * are favoured, since two patches that share an offset have no seam. */
static void try_neighbours(const Matcher *matcher, const Matcher *level, int factor,
                           Search *search) {
    const Sketch *sketch = &level->features.sketch;
    const Sketch nodes = node_lattice(sketch);
    const int spacing = factor * NODE_SPACING;
    for (int near = 0; near < 9; near++) {
        const int column = search->x / spacing + near % 3 - 1,
                  row = search->y / spacing + near / 3 - 1;
        const int at = sketch_index(&nodes, column, row);
        if (at == NO_INDEX || !level->patches[at].x)
            continue;
        try_patch(matcher, search, factor * level->patches[at].x + search->x - column * spacing,
                  factor * level->patches[at].y + search->y - row * spacing,
                  near == 4 && factor == 1 ? FULL_SHARE : NEIGHBOUR_SHARE);
    }
}

static void search_round(Matcher *matcher, Search *search, int depth, int tries) {
    for (int turn = 0; turn < tries; turn++) {
        const int radius = depth + WINDOW_SIDE + (SEARCH_RADIUS >> turn % 4);
        const int x = search->x + random_step(matcher, radius);
        try_patch(matcher, search, x, search->y + random_step(matcher, radius), FULL_SHARE);
    }
    for (int radius = 16; search->best.x && radius; radius /= 2)
        for (int turn = 0; turn < 6; turn++) {
            const int x = search->best.x + random_step(matcher, radius);
            try_patch(matcher, search, x, search->best.y + random_step(matcher, radius),
                      FULL_SHARE);
        }
}

/* Adds a node's patch to the votes, or with a `sign` of -1 takes it away. */
static void lay_patch(Matcher *matcher, int node, int sign) {
    const Features *features = &matcher->features;
    const Sketch *sketch = &features->sketch;
    const NodePatch *patch = &matcher->patches[node];
    const int left = node % node_columns(sketch) * NODE_SPACING;
    const int top = node / node_columns(sketch) * NODE_SPACING;
    for (int y = -NODE_SPACING; patch->x && y < NODE_SPACING; y++)
        for (int x = -NODE_SPACING; x < NODE_SPACING; x++) {
            const int at = sketch_index(sketch, left + x, top + y);
            if (at == NO_INDEX || sketch->kinds[at] != PIXEL_GAP)
                continue;
            const int from = (patch->y + y) * sketch->width + patch->x + x;
            const int weight = sign * patch_weight(x, y);
            matcher->totals[at] += weight;
            for (int plane = 0; plane < features->count; plane++) {
                const int bias = plane ? patch->biases[plane - 1] : 0;
                matcher->votes[plane][at] +=
                    weight * CLAMP(features->planes[plane][from] + bias, 0, 255);
            }
        }
}

static int compare_nodes(const void *first, const void *second) {
    const Node *a = first, *b = second;
    return a->depth != b->depth ? a->depth - b->depth : a->index - b->index;
}

/* Lists the nodes whose patches have texture, from the outline inwards. */
static int list_nodes(const Sketch *sketch, Node *nodes) {
    const int columns = node_columns(sketch);
    int count = 0;
    for (int index = 0; index < columns * node_rows(sketch); index++) {
        int texture = 0, depths = 0, pixels = 0;
        for (int y = -NODE_SPACING; y < NODE_SPACING; y++)
            for (int x = -NODE_SPACING; x < NODE_SPACING; x++) {
                const int at = sketch_index(sketch, index % columns * NODE_SPACING + x,
                                            index / columns * NODE_SPACING + y);
                if (at == NO_INDEX)
                    continue;
                texture |= sketch->textures[at];
                depths += sketch->depths[at];
                pixels++;
            }
        if (texture)
            nodes[count++] = (Node){index, depths * 16 / MAX(pixels, 1)};
    }
    qsort(nodes, count, sizeof *nodes, compare_nodes);
    return count;
}

/* A node with no seen pixel in its window follows the neighbours before it. Their mean has a
 * say, lest one strong edge be handed all along the gap. */
static u8 outline_strength(const Matcher *matcher, int node) {
    const Sketch *sketch = &matcher->features.sketch;
    const Sketch nodes = node_lattice(sketch);
    const int column = node % nodes.width, row = node / nodes.width;
    int most = 0, sum = 0, count = 0;
    for (int y = -WINDOW_REACH; y < WINDOW_REACH; y++)
        for (int x = -WINDOW_REACH; x < WINDOW_REACH; x++) {
            const int at = sketch_index(sketch, column * NODE_SPACING + x, row * NODE_SPACING + y);
            if (at != NO_INDEX && sketch->kinds[at] == PIXEL_SEEN)
                most = MAX(most, MAX(matcher->features.planes[FEATURE_STRENGTH][at], 1));
        }
    if (most)
        return (u8)most;
    for (int near = 0; near < 9; near++) {
        const int at = sketch_index(&nodes, column + near % 3 - 1, row + near / 3 - 1);
        const int strength = at != NO_INDEX ? matcher->strengths[at] : 0;
        most = MAX(most, strength);
        sum += strength;
        count += strength > 0;
    }
    return (u8)((3 * most + sum / MAX(count, 1)) / 4);
}

static void take_guide(Matcher *matcher) {
    const Matcher *coarser = matcher->coarser;
    const Sketch *sketch = &matcher->features.sketch;
    for (int at = 0; at < sketch->width * sketch->height; at++) {
        const int from = at / sketch->width / 2 * (sketch->width / 2) + at % sketch->width / 2;
        if (sketch->kinds[at] != PIXEL_GAP || !coarser->totals[from])
            continue;
        for (int plane = 0; plane < matcher->features.count; plane++)
            matcher->features.planes[plane][at] =
                coarser->votes[plane][from] / coarser->totals[from];
    }
}

static void match_nodes(Matcher *matcher, const Node *nodes, int count) {
    for (const Node *node = nodes; node < nodes + count; node++)
        matcher->strengths[node->index] = outline_strength(matcher, node->index);
    for (int pass = 0; pass < PASSES; pass++)
        for (const Node *node = nodes; node < nodes + count; node++) {
            Search search;
            lay_patch(matcher, node->index, -1);
            start_search(matcher, node->index, &search);
            try_neighbours(matcher, matcher, 1, &search);
            if (matcher->coarser && !pass)
                try_neighbours(matcher, matcher->coarser, 2, &search);
            search_round(matcher, &search, node->depth / 16, pass ? LATER_TRIES : FIRST_TRIES);
            matcher->patches[node->index] = search.best;
            lay_patch(matcher, node->index, 1);
        }
}

static bool match_level(Matcher *matcher) {
    const Sketch *sketch = &matcher->features.sketch;
    const size_t area = (size_t)sketch->width * sketch->height;
    const size_t node_count = (size_t)node_columns(sketch) * node_rows(sketch);
    matcher->random = 1;
    matcher->totals = calloc((1 + FEATURE_COUNT) * area, sizeof *matcher->totals);
    matcher->patches = calloc(node_count, sizeof *matcher->patches);
    matcher->strengths = calloc(node_count, sizeof *matcher->strengths);
    Node *nodes = malloc(node_count * sizeof *nodes);
    const bool has_memory = matcher->totals && matcher->patches && matcher->strengths && nodes;
    if (has_memory) {
        for (int plane = 0; plane < FEATURE_COUNT; plane++)
            matcher->votes[plane] = matcher->totals + (1 + plane) * area;
        if (matcher->coarser)
            take_guide(matcher);
        match_nodes(matcher, nodes, list_nodes(sketch, nodes));
    }
    free(nodes);
    free(matcher->strengths);
    return has_memory;
}

bool sketch_match(const Sketch *sketch, NodePatch *patches) {
    Matcher levels[SKETCH_LEVELS] = {0};
    bool has_memory = features_of_sketch(&levels[0].features, sketch);
    for (int level = 1; has_memory && level < SKETCH_LEVELS; level++) {
        levels[level - 1].coarser = &levels[level];
        has_memory = features_halved(&levels[level].features, &levels[level - 1].features);
    }
    for (int level = SKETCH_LEVELS - 1; has_memory && level >= 0; level--)
        has_memory = match_level(&levels[level]);
    for (int node = 0; has_memory && node < node_columns(sketch) * node_rows(sketch); node++) {
        patches[node] = levels[0].patches[node];
        features_to_colors(sketch, patches[node].biases);
    }
    for (int level = 0; level < SKETCH_LEVELS; level++) {
        free(levels[level].features.memory);
        free(levels[level].totals);
        free(levels[level].patches);
    }
    return has_memory;
}
