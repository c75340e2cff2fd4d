/* Which cameras a frame lacks, for the rig model on the host and for the kernels on the device. */
#ifndef WEFT_STITCH_ABSENCE_H
#define WEFT_STITCH_ABSENCE_H

#include "stitch/plan.h"

typedef struct Absence {
    /* In the frame that was measured last, each camera is absent, or is back after an absence. */
    bool *is_absent, *is_back;
    bool any_back;
    /* The rest is of the frame that was blended last. The device has a byte for each camera that is
     * 1 if it is absent, and a copy of the lenses in which such a camera sees nothing. */
    int count;
    DeviceRef flags, lenses;
    u8 *upload; /* pinned: the flags, and the lenses without their masks */
    Fence uploaded;
} Absence;

/* A failure is left in the model's arena. */
void absence_plan(Absence *absence, Plan *plan);

/* Takes the absent cameras of the frame that is measured next. */
void absence_measure(Absence *absence, const Plan *plan, const bool *absent);

/* Brings `blended`, and through the work queue the device's tables, up to date with the frame that
 * was measured last. */
void absence_blend(Absence *absence, const Plan *plan, bool *blended);

/* A crowded tile has no list of cameras, and takes each one whose lens in this table may see it. */
static inline DeviceRef absence_lenses(const Absence *absence, const Plan *plan) {
    return absence->count ? absence->lenses : plan->lenses;
}

#endif
