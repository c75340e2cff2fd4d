/* Where in the cameras' frames the shared cells of the grid lie. */
#ifndef WEFT_STITCH_OVERLAPS_H
#define WEFT_STITCH_OVERLAPS_H

#include "stitch/plan.h"

typedef struct Overlaps {
    const SeamLayer *layers; /* the layout's, one for each camera */
    Probe *probes;           /* for each camera in each shared cell, in the grid's reading order */
    int probe_count;
} Overlaps;

/* The caller frees the probes. */
WeftStatus overlaps_find(Overlaps *overlaps, const Plan *plan, const Layout *layout,
                         WeftError *error);

#endif
