/* Which cameras see each cell of the grid. */
#ifndef WEFT_STITCH_VISIBILITY_H
#define WEFT_STITCH_VISIBILITY_H

#include "seam/footprints.h"
#include "stitch/plan.h"

/* Each camera is a layer. */
WeftStatus visibility_find(Footprints *footprints, const Plan *plan, WeftError *error);

#endif
