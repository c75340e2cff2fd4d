/* A copy of where the seams lie, to go back to. */
#ifndef WEFT_SEAM_SNAPSHOT_H
#define WEFT_SEAM_SNAPSHOT_H

#include "seam/moves.h"

typedef struct Snapshot {
    u16 *claims, *labels;
    Path *paths;
} Snapshot;

/* A failure is left in the arena. */
void snapshot_plan(Snapshot *snapshot, Arena *arena, const Weave *weave);

void snapshot_take(Snapshot *snapshot, const Weave *weave);
void snapshot_restore(const Snapshot *snapshot, Weave *weave);

#endif
