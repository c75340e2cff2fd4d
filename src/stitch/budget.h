/* Keeping a still that is drawn in strips to its memory limit. The rig model's size follows from
 * the picture, so the limit sets only how large the windows are, and how many cameras a GPU holds.
 */
#ifndef WEFT_STITCH_BUDGET_H
#define WEFT_STITCH_BUDGET_H

#include "stitch/stitcher.h"

/* Refuses a limit that the rig model alone would pass, before it is planned. */
WeftStatus budget_check_grid(const Plan *plan, WeftError *error);

/* Call it once all else is planned. */
WeftStatus budget_plan(WeftStitcher *stitcher, WeftError *error);

#endif
