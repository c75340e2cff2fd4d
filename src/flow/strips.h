/* Laying out the pairs' strips, and finding where their pixels lie in the cameras' frames. */
#ifndef WEFT_FLOW_STRIPS_H
#define WEFT_FLOW_STRIPS_H

#include "flow/pairs.h"
#include "ops/arena.h"

/* In a frame, a strip carries on from the frame before, or starts afresh, or lacks a camera. */
typedef enum StripState { STRIP_KNOWN, STRIP_FRESH, STRIP_ABSENT } StripState;

/* The strips that are in one state, as a table of their own. */
typedef struct StripGroup {
    const Strip *list; /* on the host */
    int count;         /* at each level */
    DeviceRef table;
} StripGroup;

typedef struct Strips {
    Strip *list; /* Pinned. The groups' lists follow those of all levels. */
    int count;   /* at each level, up to the one after the search level */
    int level_count;
    DeviceRef table, corners;
    int pixel_count, node_count;
    StripState *states;
    StripGroup groups[STRIP_ABSENT];
    Fence uploaded;
} Strips;

/* A failure is recorded in the arena. */
void strips_plan(Strips *strips, Arena *arena, const FlowRig *rig, const FlowPairs *pairs);

/* Sorts the strips into the next frame's groups, and queues the upload of their tables if those
 * change. With `afresh`, no strip carries on. */
void strips_group(Strips *strips, WeftDevice *device, const bool *absent, bool afresh);

#endif
