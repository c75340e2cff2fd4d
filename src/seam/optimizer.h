/* Lowers the cost of the seam network by rerouting arcs and moving junctions, as in Summa, Tierny
 * and Pascucci, "Panorama Weaving" (2012). After each operation the network and the labels are
 * consistent. */
#ifndef WEFT_SEAM_OPTIMIZER_H
#define WEFT_SEAM_OPTIMIZER_H

#include "seam/label_map.h"

#include <limits.h>

enum { ANY_LENGTH = INT_MAX / 4 };

typedef struct SeamOptimizer {
    Network network;
    Pairs pairs;
    Searcher searcher;
    LabelMap label_map;
    Path candidates[MAX_ARMS];
    u16 *spare_costs;
    /* The corners at which the pins took hold. No operation moves a seam off them. */
    WeftSeamPin *placed_pins;
    int placed_pin_count;
    u64 version; /* It changes whenever the seams or the costs do. */
    /* While this version is current, the searcher's first two trees are still those from the two
     * ends of a span of this arc. */
    struct {
        u64 version;
        const Arc *arc;
        WeftCorner ends[2];
    } cached_trees;
} SeamOptimizer;

/* The costs are as for pairs_plan. A failure is left in the arena. */
void optimizer_plan(SeamOptimizer *optimizer, Arena *arena, const Layout *layout, u16 *labels,
                    CostArgs costs, const u16 *off_centre_costs);

/* Returns the part of the arc within `reach` steps of the corner `middle`, stopping at an end or a
 * pin. A loop is first rotated so that this corner lies halfway along it, and `middle` is
 * updated. */
Span optimizer_span(const SeamOptimizer *optimizer, Arc *arc, int *middle, int reach);

/* Returns a query that starts at the span's first corner and stays within the arc's two layers. */
Query optimizer_query(const SeamOptimizer *optimizer, const Arc *arc, Span span,
                      Hysteresis hysteresis);

/* Replaces spans by new paths. Returns false, with nothing changed, if a path has no room or
 * label_map_apply rejects the changes. */
bool optimizer_replace(SeamOptimizer *optimizer, const PathChange *changes, int count);

/* These three switch to the cheapest path if that saves more than `margin`, and return whether they
 * did. */
bool optimizer_reroute(SeamOptimizer *optimizer, Arc *arc, Span span, Hysteresis hysteresis,
                       u32 margin);
bool optimizer_move_junction(SeamOptimizer *optimizer, int junction, int reach,
                             Hysteresis hysteresis, u32 margin);
bool optimizer_reroute_arc(SeamOptimizer *optimizer, Arc *arc, Hysteresis hysteresis, u32 margin);

/* Reroutes arcs and moves junctions until none gets cheaper, for a bounded number of rounds. */
void optimizer_refine(SeamOptimizer *optimizer, Hysteresis hysteresis);

#endif
