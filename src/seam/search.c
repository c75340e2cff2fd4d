#include "seam/search.h"

#include "base/util.h"

#include <string.h>

/* There are more buckets than the dearest step has cost, toll included. */
enum { BUCKETS = 1 << 14, NO_VERTEX = -1 };

enum { DIRECTION_BITS = 3, IS_SOURCE = 4, IS_DONE = 8, OWN_STEPS = 4 };

void searcher_plan(Searcher *searcher, Arena *arena, const Pairs *pairs) {
    const size_t vertices = (size_t)pairs->most_vertices + 1;
    searcher->pairs = pairs;
    searcher->pool = device_pool(arena->device);
    searcher->buckets = arena_host(arena, 2 * BUCKETS * sizeof(i32));
    searcher->next = arena_host(arena, 2 * vertices * sizeof(i32));
    searcher->previous = arena_host(arena, 2 * vertices * sizeof(i32));
    for (Tree *tree = searcher->trees; tree < searcher->trees + MOST_ARMS; tree++) {
        tree->distances = arena_host(arena, vertices * sizeof(u32));
        tree->marks = arena_host(arena, vertices);
    }
}

static void enqueue(const Searcher *searcher, int vertex, u32 distance) {
    i32 *head = &searcher->buckets[distance % BUCKETS];
    searcher->next[vertex] = *head;
    searcher->previous[vertex] = NO_VERTEX;
    if (*head != NO_VERTEX)
        searcher->previous[*head] = vertex;
    *head = vertex;
}

static void dequeue(const Searcher *searcher, int vertex, u32 distance) {
    const i32 next = searcher->next[vertex], previous = searcher->previous[vertex];
    *(previous == NO_VERTEX ? &searcher->buckets[distance % BUCKETS] : &searcher->next[previous]) =
        next;
    if (next != NO_VERTEX)
        searcher->previous[next] = previous;
}

static u32 own_cost(int cost, Loyalty loyalty) {
    return (u32)(imin(cost, MOST_STEP_COST) * loyalty.kept / WHOLE_COST);
}

u64 span_cost(const Pairs *pairs, const Pair *pair, Span span, Loyalty loyalty) {
    u64 sum = 0;
    for (int at = span.first; at < span.last; at++)
        sum +=
            own_cost(pair_step_cost(pairs, pair, span.corners[at], span.corners[at + 1]), loyalty);
    return sum;
}

static void mark_spans(const Pairs *pairs, const Query *query, u8 *marks) {
    const Span own = query->own, shunned = query->shunned, whole = query->whole;
    for (int at = own.first; at < own.last; at++) {
        const int direction = step_direction(own.corners[at], own.corners[at + 1]);
        marks[pair_vertex(pairs, query->pair, own.corners[at])] |=
            (u8)(1 << (OWN_STEPS + direction));
        marks[pair_vertex(pairs, query->pair, own.corners[at + 1])] |=
            (u8)(1 << (OWN_STEPS + (direction + 2) % DIRECTIONS));
    }
    for (int at = whole.first; whole.corners && at <= whole.last; at++) {
        u8 *mark = &marks[pair_vertex(pairs, query->pair, whole.corners[at])];
        if (!(*mark >> OWN_STEPS))
            *mark |= IS_DONE;
    }
    for (int at = shunned.first; shunned.corners && at <= shunned.last; at++)
        marks[pair_vertex(pairs, query->pair, shunned.corners[at])] |= IS_DONE;
}

/* A bit for each direction that has open cells at both sides. */
static int open_directions(const SeamCanvas *canvas, const Query *query, WeftCorner at) {
    if (!query->claims)
        return 15;
    int open = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const int claim = label_beside(canvas, query->claims, at, direction);
        bool is_open = claim == SEAM_NO_LAYER;
        for (int index = 0; index < MOST_ALLOWED; index++)
            is_open |= claim == query->allowed[index];
        open |= is_open << direction;
    }
    return open & (open >> 1 | open << 3);
}

static bool crosses_cut(const Query *query, int from, int to) {
    const u16 *phases = query->pair->phases;
    return abs((u16)(phases[from] - query->cut) - (u16)(phases[to] - query->cut)) > 32768;
}

/* Returns how many vertices it has added to the queue. */
static int relax(const Searcher *searcher, const Query *query, const Tree *tree, int vertex) {
    const Pairs *pairs = searcher->pairs;
    const Pair *pair = query->pair;
    const WeftCorner at = pair_corner(pairs, pair, vertex);
    const int open = open_directions(&pairs->layout->canvas, query, at);
    const int turn = pair->is_ring ? pair->width : 0;
    const int besides[DIRECTIONS] = {vertex + 1 - (at.x == pair->width - 1 ? turn : 0),
                                     vertex + pair->stride, vertex - 1 + (at.x ? 0 : turn),
                                     vertex - pair->stride};
    const u32 distance = tree->distances[vertex];
    int added = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const int beside = besides[direction];
        const int cost =
            pairs->steps[direction % 2][pair->first + (direction < 2 ? vertex : beside)];
        const bool is_own = tree->marks[vertex] >> (OWN_STEPS + direction) & 1;
        if (tree->marks[beside] & IS_DONE ||
            (!is_own && (cost == NO_STEP || !(open >> direction & 1) ||
                         (query->cut != NO_CUT && crosses_cut(query, vertex, beside)))))
            continue;
        const u64 through =
            (u64)distance + (is_own ? own_cost(cost, query->loyalty)
                                    : (u32)(cost + (cost ? query->loyalty.toll : 0)));
        if (through >= tree->distances[beside] || through > query->limit)
            continue;
        if (tree->distances[beside] == UNREACHED)
            added++;
        else
            dequeue(searcher, beside, tree->distances[beside]);
        tree->distances[beside] = (u32)through;
        tree->marks[beside] = (u8)((tree->marks[beside] & ~DIRECTION_BITS) | direction);
        enqueue(searcher, beside, (u32)through);
    }
    return added;
}

void search(Searcher *searcher, const Query *query, Tree *tree) {
    const Pairs *pairs = searcher->pairs;
    const Pair *pair = tree->pair = query->pair;
    memset(tree->distances, 0xff, (size_t)pair->vertices * sizeof(u32));
    memset(tree->marks, 0, (size_t)pair->vertices);
    memset(searcher->buckets, NO_VERTEX, BUCKETS * sizeof(i32));
    mark_spans(pairs, query, tree->marks);
    const int source = pair_vertex(pairs, pair, query->source);
    const int goal = query->goal ? pair_vertex(pairs, pair, *query->goal) : NO_VERTEX;
    if (source < 0)
        return;
    tree->distances[source] = 0;
    tree->marks[source] |= IS_SOURCE;
    enqueue(searcher, source, 0);
    for (u32 distance = 0, waiting = 1; waiting; waiting--) {
        while (searcher->buckets[distance % BUCKETS] == NO_VERTEX)
            distance++;
        const int vertex = searcher->buckets[distance % BUCKETS];
        dequeue(searcher, vertex, distance);
        tree->marks[vertex] |= IS_DONE;
        if (vertex == goal)
            return;
        waiting += (u32)relax(searcher, query, tree, vertex);
    }
}

typedef struct Searches {
    Searcher *searcher;
    const Query *queries;
} Searches;

static void search_one(void *context, int index, int worker) {
    (void)worker;
    const Searches *searches = context;
    const Searcher *shared = searches->searcher;
    const int skipped = index * (shared->pairs->most_vertices + 1);
    Searcher own = {.pairs = shared->pairs,
                    .buckets = shared->buckets + index * BUCKETS,
                    .next = shared->next + skipped,
                    .previous = shared->previous + skipped};
    search(&own, &searches->queries[index], &searches->searcher->trees[index]);
}

void search_both(Searcher *searcher, const Query queries[2]) {
    pool_run(searcher->pool, 2, search_one, &(Searches){searcher, queries});
}

u32 tree_distance(const Searcher *searcher, const Tree *tree, WeftCorner at) {
    const int vertex = pair_vertex(searcher->pairs, tree->pair, at);
    return vertex < 0 ? UNREACHED : tree->distances[vertex];
}

static bool step_back(const Searcher *searcher, const Tree *tree, WeftCorner *at) {
    const u8 mark = tree->marks[pair_vertex(searcher->pairs, tree->pair, *at)];
    if (mark & IS_SOURCE)
        return false;
    *at = corner_after(&searcher->pairs->layout->canvas, *at,
                       ((mark & DIRECTION_BITS) + 2) % DIRECTIONS);
    return true;
}

bool tree_append(const Searcher *searcher, const Tree *tree, WeftCorner at, bool is_backwards,
                 Path *path) {
    int steps = 0;
    for (WeftCorner probe = at; step_back(searcher, tree, &probe);)
        steps++;
    const int start = MAX(path->count - 1, 0);
    if (start + steps >= path->capacity)
        return false;
    for (int taken = 0; taken <= steps; taken++, step_back(searcher, tree, &at))
        path->corners[start + (is_backwards ? taken : steps - taken)] = at;
    path->count = start + steps + 1;
    return true;
}
