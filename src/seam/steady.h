/* Seams on video: they make way for subjects, and otherwise stay exactly where they are. */
#ifndef WEFT_SEAM_STEADY_H
#define WEFT_SEAM_STEADY_H

#include "seam/moves.h"

/* Takes the seams' present costs for the ones to compare later frames with. */
void steady_begin(Weave *weave);

/* After a frame's costs are measured. The work is bounded by counts, never by the clock. */
void steady_follow(Weave *weave, i64 frame);

/* Moves the weights that are shown a frame's way towards those that are wanted, and all the way
 * near a subject. Returns whether they have arrived. */
bool steady_fade(const Weave *weave, const u8 *wanted, u8 *shown);

#endif
