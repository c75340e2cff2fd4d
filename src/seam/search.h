/* Shortest paths through a pair's overlap. */
#ifndef WEFT_SEAM_SEARCH_H
#define WEFT_SEAM_SEARCH_H

#include "seam/pairs.h"

enum { WHOLE_COST = 256, NO_CUT = -1, MOST_ALLOWED = 4 };
#define UNREACHED 0xffffffffu

/* What makes a seam stay where it is: its own steps cost `kept` in WHOLE_COST of what they would,
 * and every other step costs a toll more. */
typedef struct Loyalty {
    int kept, toll;
} Loyalty;

static const Loyalty NO_LOYALTY = {WHOLE_COST, 0};

/* Corners from `first` to `last`, both included. */
typedef struct Span {
    const WeftCorner *corners;
    int first, last;
} Span;

typedef struct Query {
    const Pair *pair;
    WeftCorner source;
    const WeftCorner *goal; /* where to stop; NULL for the whole tree */
    u32 limit;              /* or at this distance */
    Span own;               /* the seam's present course, which is open whatever it costs */
    Span shunned;           /* corners that no path passes */
    Span whole;             /* all of the seam: no path passes what is not `own` of it */
    Loyalty loyalty;
    int cut; /* the phase of a loop that no path crosses */
    /* Other steps need one of these layers, or none, at both sides: so seams never cross. */
    const u16 *claims; /* NULL opens the whole overlap */
    int allowed[MOST_ALLOWED];
} Query;

typedef struct Tree {
    const Pair *pair;
    u32 *distances;
    u8 *marks; /* for each vertex, the direction in which it was reached, and flags */
} Tree;

/* A queue of vertices, in a bucket for each distance. */
typedef struct Searcher {
    const Pairs *pairs;
    Pool *pool;
    i32 *buckets, *next, *previous; /* twice over, for search_both */
    Tree trees[MOST_ARMS];
} Searcher;

/* A failure is left in the arena. */
void searcher_plan(Searcher *searcher, Arena *arena, const Pairs *pairs);

/* Dijkstra's search. Of equal ways, the one found first stays. */
void search(Searcher *searcher, const Query *query, Tree *tree);

/* Two searches at the same time, into the first two trees. */
void search_both(Searcher *searcher, const Query queries[2]);

u32 tree_distance(const Searcher *searcher, const Tree *tree, WeftCorner at);

/* Appends the way from the tree's source to a corner that it has reached, or the way back; a corner
 * that the path ends in already is not repeated. False if there is no room. */
bool tree_append(const Searcher *searcher, const Tree *tree, WeftCorner at, bool is_backwards,
                 Path *path);

/* What the span costs as the seam's own. */
u64 span_cost(const Pairs *pairs, const Pair *pair, Span span, Loyalty loyalty);

#endif
