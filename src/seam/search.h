/* Shortest paths through a pair's overlap. */
#ifndef WEFT_SEAM_SEARCH_H
#define WEFT_SEAM_SEARCH_H

#include "seam/pairs.h"

enum { COST_SCALE_ONE = 256, NO_CUT = -1, MAX_ALLOWED = 4 };
#define UNREACHED 0xffffffffu

/* Hysteresis keeps a seam where it is. The cost of each step of the current seam is multiplied by
 * current_scale / COST_SCALE_ONE, and the move penalty is added to every other step. */
typedef struct Hysteresis {
    int current_scale, move_penalty;
} Hysteresis;

static const Hysteresis NO_HYSTERESIS = {COST_SCALE_ONE, 0};

/* A span is the part of a path from corner `first` to corner `last`, inclusive. */
typedef struct Span {
    const WeftCorner *corners;
    int first, last;
} Span;

typedef struct Query {
    const Pair *pair;
    WeftCorner source;
    const WeftCorner *goal; /* The search stops here. If it is NULL, the whole tree is built. */
    u32 limit;              /* Paths that cost more than this are not followed. */
    Span current;           /* The part of the seam to replace. Its steps are always allowed. */
    Span blocked;           /* No path may pass these corners. */
    Span whole;             /* The whole seam. No path may pass a part of it outside `current`. */
    Hysteresis hysteresis;
    int cut; /* For a loop, the phase that no path may cross; otherwise NO_CUT. */
    /* Any other step must have on each side a cell whose region is an allowed layer, or no layer.
     * This keeps seams from crossing. */
    const u16 *regions; /* If it is NULL, the whole overlap is allowed. */
    int allowed[MAX_ALLOWED];
} Query;

/* A shortest-path tree. */
typedef struct Tree {
    const Pair *pair;
    u32 *distances;
    u8 *marks; /* For each vertex, the direction in which it was reached, and flags. */
} Tree;

/* The working memory of searches: a priority queue with a bucket for each distance, and the
 * trees. */
typedef struct Searcher {
    const Pairs *pairs;
    Pool *pool;
    i32 *buckets, *next, *previous; /* There is a set for each thread of search_all. */
    Tree trees[MAX_ARMS];
} Searcher;

/* A failure is left in the arena. */
void searcher_plan(Searcher *searcher, Arena *arena, const Pairs *pairs);

/* Runs Dijkstra's algorithm. Of paths of equal cost, the one found first is kept. */
void search(Searcher *searcher, const Query *query, Tree *tree);

/* Runs up to MAX_ARMS searches in parallel, into the first trees. */
void search_all(Searcher *searcher, const Query *queries, int count);

u32 tree_distance(const Searcher *searcher, const Tree *tree, WeftCorner at);

/* Appends the path from the tree's source to a corner that it has reached, or the reverse of that
 * path. The first corner replaces the last one of `path`. Returns false if there is no room. */
bool tree_append(const Searcher *searcher, const Tree *tree, WeftCorner at, bool is_backwards,
                 Path *path);

/* Returns the cost of a span of the current seam, with the hysteresis applied. */
u64 span_cost(const Pairs *pairs, const Pair *pair, Span span, Hysteresis hysteresis);

#endif
