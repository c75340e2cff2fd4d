/* Points that seams must pass through. */
#ifndef WEFT_SEAM_PINS_H
#define WEFT_SEAM_PINS_H

#include "seam/snapshot.h"

/* The network as it was before the pins, so that taking one away undoes it exactly. */
typedef struct Unpinned {
    Snapshot snapshot;
    u64 version;        /* of the weave then */
    u64 pinned_version; /* and after the pins; with any other, this copy is out of date */
} Unpinned;

/* Replaces all pins. One between layers that have no seam does nothing. */
void pins_apply(Weave *weave, Unpinned *unpinned, const WeftSeamPin *pins, int count,
                Loyalty loyalty);

#endif
