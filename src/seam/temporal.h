/* Keeps seams stable over time: they move out of the way of subjects, and otherwise stay exactly
 * where they are. */
#ifndef WEFT_SEAM_TEMPORAL_H
#define WEFT_SEAM_TEMPORAL_H

#include "seam/optimizer.h"

/* Makes the seams' present costs the baseline that later frames are compared with. */
void temporal_reset(SeamOptimizer *optimizer);

/* Reroutes the parts of seams whose cost has risen. Call it after measuring a frame's costs. Its
 * work is bounded by counts and never by the clock, so that results are reproducible. */
void temporal_update(SeamOptimizer *optimizer, i64 frame);

/* Returns whether the rig itself seems to move. Seams get out of the way of subjects, so if the
 * picture changes along much of their length, it is the scenery that moves. */
bool temporal_rig_moves(const SeamOptimizer *optimizer);

/* Moves the current weights one frame's step towards the target weights, and all the way near a
 * moving subject. Returns whether the two are now equal. */
bool temporal_fade(const SeamOptimizer *optimizer, const u8 *target_weights, u8 *current_weights);

#endif
