/* A snapshot is a copy of the seams and the labels that can be restored later. */
#ifndef WEFT_SEAM_SNAPSHOT_H
#define WEFT_SEAM_SNAPSHOT_H

#include "seam/optimizer.h"

typedef struct Snapshot {
    u16 *regions, *labels;
    Path *paths;
} Snapshot;

/* A failure is left in the arena. */
void snapshot_plan(Snapshot *snapshot, Arena *arena, const SeamOptimizer *optimizer);

void snapshot_take(Snapshot *snapshot, const SeamOptimizer *optimizer);
void snapshot_restore(const Snapshot *snapshot, SeamOptimizer *optimizer);

#endif
