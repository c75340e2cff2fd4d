/* Pins are points that a seam must pass through. */
#ifndef WEFT_SEAM_PINS_H
#define WEFT_SEAM_PINS_H

#include "seam/snapshot.h"

/* The network as it was before the pins were applied, so that removing a pin restores it
 * exactly. */
typedef struct Unpinned {
    Snapshot snapshot;
    u64 version; /* The optimizer's version when the snapshot was taken. */
    /* Its version after the pins were applied. At any other version the snapshot is out of date. */
    u64 pinned_version;
} Unpinned;

/* Replaces all pins. A pin between layers that have no seam is ignored. */
void pins_apply(SeamOptimizer *optimizer, Unpinned *unpinned, const WeftSeamPin *pins, int count,
                Hysteresis hysteresis);

#endif
