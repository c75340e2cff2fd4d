/* The tables from which the field of bends is made in each frame. */
#ifndef WEFT_FLOW_FIELD_H
#define WEFT_FLOW_FIELD_H

#include "flow/pairs.h"
#include "ops/arena.h"

typedef struct FieldTables {
    int cell_count, run_count;
    DeviceRef cells, links, members, runs, positions, rays;
    /* A frame is measured before the one ahead of it is drawn, so two fields take turns. */
    DeviceRef fields[2];
    size_t field_bytes;
} FieldTables;

/* `strips` are the pairs', at level 0. A failure is recorded in the arena. */
void field_plan(FieldTables *tables, Arena *arena, const FlowRig *rig, const FlowPairs *pairs,
                const Strip *strips);

#endif
