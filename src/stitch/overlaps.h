/* Which cameras see each cell of the grid, and where in their frames the shared cells lie. */
#ifndef WEFT_STITCH_OVERLAPS_H
#define WEFT_STITCH_OVERLAPS_H

#include "stitch/plan.h"

typedef struct Overlaps {
    SeamLayer *layers; /* one for each camera */
    size_t cell_count; /* of all layers */
    u8 *coverage;      /* for each of those */
    Probe *probes;     /* for each camera in each shared cell, in the grid's reading order */
    int probe_count;
} Overlaps;

/* Release it even after a failure. */
WeftStatus overlaps_find(Overlaps *overlaps, const Plan *plan, WeftError *error);
void overlaps_release(Overlaps *overlaps);

#endif
