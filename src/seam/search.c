#include "seam/search.h"

#include "base/util.h"

#include <string.h>

/* The bucket queue (Dial's algorithm) needs more buckets than the highest cost of a step, including
 * the move penalty. */
enum { BUCKETS = 1 << 14, NO_VERTEX = -1 };

/* The bits of a vertex's mark. The top four say in which directions the current seam leaves it. */
enum { DIRECTION_MASK = 3, IS_SOURCE = 4, IS_DONE = 8, CURRENT_STEPS_SHIFT = 4 };

void searcher_plan(Searcher *searcher, Arena *arena, const Pairs *pairs) {
    const size_t vertices = (size_t)pairs->max_vertices + 1;
    searcher->pairs = pairs;
    searcher->pool = device_pool(arena->device);
    const size_t sets = (size_t)MIN(pool_threads(searcher->pool), MAX_ARMS);
    searcher->buckets = arena_host(arena, sets * BUCKETS * sizeof(i32));
    searcher->next = arena_host(arena, sets * vertices * sizeof(i32));
    searcher->previous = arena_host(arena, sets * vertices * sizeof(i32));
    for (Tree *tree = searcher->trees; tree < searcher->trees + MAX_ARMS; tree++) {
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

static u32 current_step_cost(int cost, Hysteresis hysteresis) {
    return (u32)(imin(cost, MAX_STEP_COST) * hysteresis.current_scale / COST_SCALE_ONE);
}

u64 span_cost(const Pairs *pairs, const Pair *pair, Span span, Hysteresis hysteresis) {
    u64 sum = 0;
    for (int at = span.first; at < span.last; at++)
        sum += current_step_cost(
            pair_step_cost(pairs, pair, span.corners[at], span.corners[at + 1]), hysteresis);
    return sum;
}

static void mark_spans(const Pairs *pairs, const Query *query, u8 *marks) {
    const Span current = query->current, blocked = query->blocked, whole = query->whole;
    for (int at = current.first; at < current.last; at++) {
        const int direction = step_direction(current.corners[at], current.corners[at + 1]);
        marks[pair_vertex(pairs, query->pair, current.corners[at])] |=
            (u8)(1 << (CURRENT_STEPS_SHIFT + direction));
        marks[pair_vertex(pairs, query->pair, current.corners[at + 1])] |=
            (u8)(1 << (CURRENT_STEPS_SHIFT + (direction + 2) % DIRECTIONS));
    }
    for (int at = whole.first; whole.corners && at <= whole.last; at++) {
        u8 *mark = &marks[pair_vertex(pairs, query->pair, whole.corners[at])];
        if (!(*mark >> CURRENT_STEPS_SHIFT))
            *mark |= IS_DONE;
    }
    for (int at = blocked.first; blocked.corners && at <= blocked.last; at++)
        marks[pair_vertex(pairs, query->pair, blocked.corners[at])] |= IS_DONE;
}

/* Returns a bit for each direction in which the step has an allowed cell on both sides. */
static int open_directions(const SeamGrid *grid, const Query *query, WeftCorner at) {
    if (!query->regions)
        return 15;
    int open = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const int region = label_beside(grid, query->regions, at, direction);
        bool is_open = region == SEAM_NO_LAYER;
        for (int index = 0; index < MAX_ALLOWED; index++)
            is_open |= region == query->allowed[index];
        open |= is_open << direction;
    }
    return open & (open >> 1 | open << 3);
}

static bool crosses_cut(const Query *query, int from, int to) {
    const u16 *phases = query->pair->phases;
    return abs((u16)(phases[from] - query->cut) - (u16)(phases[to] - query->cut)) > 32768;
}

/* Relaxes the steps that leave a vertex, and returns how many vertices that added to the queue. */
static int relax(const Searcher *searcher, const Query *query, const Tree *tree, int vertex) {
    const Pairs *pairs = searcher->pairs;
    const Pair *pair = query->pair;
    const WeftCorner at = pair_corner(pairs, pair, vertex);
    const int open = open_directions(&pairs->layout->grid, query, at);
    const int turn = pair->is_ring ? pair->width : 0;
    const int neighbours[DIRECTIONS] = {vertex + 1 - (at.x == pair->width - 1 ? turn : 0),
                                        vertex + pair->stride, vertex - 1 + (at.x ? 0 : turn),
                                        vertex - pair->stride};
    const u32 distance = tree->distances[vertex];
    int added = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const int neighbour = neighbours[direction];
        const int cost =
            pairs->steps[direction % 2][pair->offset + (direction < 2 ? vertex : neighbour)];
        const bool is_current = tree->marks[vertex] >> (CURRENT_STEPS_SHIFT + direction) & 1;
        if (tree->marks[neighbour] & IS_DONE ||
            (!is_current && (cost == NO_STEP || !(open >> direction & 1) ||
                             (query->cut != NO_CUT && crosses_cut(query, vertex, neighbour)))))
            continue;
        const u64 through =
            (u64)distance + (is_current
                                 ? current_step_cost(cost, query->hysteresis)
                                 : (u32)(cost + (cost ? query->hysteresis.move_penalty : 0)));
        if (through >= tree->distances[neighbour] || through > query->limit)
            continue;
        if (tree->distances[neighbour] == UNREACHED)
            added++;
        else
            dequeue(searcher, neighbour, tree->distances[neighbour]);
        tree->distances[neighbour] = (u32)through;
        tree->marks[neighbour] = (u8)((tree->marks[neighbour] & ~DIRECTION_MASK) | direction);
        enqueue(searcher, neighbour, (u32)through);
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
    const Searches *searches = context;
    const Searcher *shared = searches->searcher;
    const int set = pool_threads(shared->pool) < MAX_ARMS ? worker : index;
    const int skipped = set * (shared->pairs->max_vertices + 1);
    Searcher own = {.pairs = shared->pairs,
                    .buckets = shared->buckets + set * BUCKETS,
                    .next = shared->next + skipped,
                    .previous = shared->previous + skipped};
    search(&own, &searches->queries[index], &searches->searcher->trees[index]);
}

void search_all(Searcher *searcher, const Query *queries, int count) {
    pool_run(searcher->pool, count, search_one, &(Searches){searcher, queries});
}

u32 tree_distance(const Searcher *searcher, const Tree *tree, WeftCorner at) {
    const int vertex = pair_vertex(searcher->pairs, tree->pair, at);
    return vertex < 0 ? UNREACHED : tree->distances[vertex];
}

static bool step_back(const Searcher *searcher, const Tree *tree, WeftCorner *at) {
    const u8 mark = tree->marks[pair_vertex(searcher->pairs, tree->pair, *at)];
    if (mark & IS_SOURCE)
        return false;
    *at = corner_after(&searcher->pairs->layout->grid, *at,
                       ((mark & DIRECTION_MASK) + 2) % DIRECTIONS);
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
