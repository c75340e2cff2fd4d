/* Trimming the layers to the surroundings of their centre seams. However many layers overlap, only
 * about two are then left in a typical cell. */
#ifndef WEFT_SEAM_TRIM_H
#define WEFT_SEAM_TRIM_H

#include "base/pool.h"
#include "seam/footprints.h"

/* Each layer keeps the cells that the centre seams give it, and a margin round them. So every cell
 * that was covered still is. */
WeftStatus footprints_trim(Footprints *trimmed, const Layout *whole, Pool *pool, WeftError *error);

#endif
