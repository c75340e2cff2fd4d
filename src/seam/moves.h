/* The ways in which the network of seams changes. Each leaves it whole. */
#ifndef WEFT_SEAM_MOVES_H
#define WEFT_SEAM_MOVES_H

#include "seam/territory.h"

#include <limits.h>

enum { ANY_LENGTH = INT_MAX / 4 };

typedef struct Weave {
    Network network;
    Pairs pairs;
    Searcher searcher;
    Territory territory;
    Path drafts[MOST_ARMS];
    u16 *draft_costs;
    WeftSeamPin *anchors; /* where the pins hold their seams; no move shifts those corners */
    int anchor_count;
    u64 version; /* changes with the seams and with the costs */
    /* The first two trees are still those of this arc's span, if its version is. */
    struct {
        u64 version;
        const Arc *arc;
        WeftCorner ends[2];
    } grown;
} Weave;

/* A failure is left in the arena. */
void weave_plan(Weave *weave, Arena *arena, const Layout *layout, u16 *labels, CostArgs costs);

/* The corners round `middle`, at most `reach` steps away, up to an end or a pin. A loop is first
 * turned so that `middle`, which follows, lies halfway along it. */
Span weave_span(const Weave *weave, Arc *arc, int *middle, int reach);

/* A search from the span's first corner, through the arc's two layers. */
Query weave_query(const Weave *weave, const Arc *arc, Span span, Loyalty loyalty);

/* Puts the drafts in place of the spanes, unless the territory refuses. */
bool weave_replace(Weave *weave, const Change *changes, int count);

/* These take the cheapest way if that gains more than `margin`, and say whether they did. */
bool weave_reroute(Weave *weave, Arc *arc, Span span, Loyalty loyalty, u32 margin);
bool weave_move_junction(Weave *weave, int junction, int reach, Loyalty loyalty, u32 margin);
bool weave_reroute_arc(Weave *weave, Arc *arc, Loyalty loyalty, u32 margin);

/* Moves arcs and junctions until none gains. */
void weave_refine(Weave *weave, Loyalty loyalty);

#endif
