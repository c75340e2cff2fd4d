/* Laying out the pairs' strips, and finding where their pixels lie in the cameras' frames. */
#ifndef WEFT_FLOW_STRIPS_H
#define WEFT_FLOW_STRIPS_H

#include "flow/pairs.h"
#include "ops/arena.h"

typedef struct Strips {
    Strip *list; /* on the host */
    int count;   /* at each level, up to the one after the search level */
    DeviceRef table, corners;
    int pixel_count, node_count;
} Strips;

/* A failure is recorded in the arena. */
void strips_plan(Strips *strips, Arena *arena, const FlowRig *rig, const FlowPairs *pairs);

#endif
