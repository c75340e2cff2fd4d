/* Exact distance transforms on a plane, a cylinder or a sphere. */
#ifndef WEFT_SEAM_DISTANCE_H
#define WEFT_SEAM_DISTANCE_H

#include "seam/layout.h"

/* A distance of one cell's height is DISTANCE_UNIT. On a sphere, distances are chord lengths. */
enum { DISTANCE_UNIT = 64, DISTANCE_FAR = 1 << 28 };

size_t distance_scratch_bytes(const Layout *layout);

/* `distances` holds the ROI's cells without row padding. The cells that are 0 on entry are the
 * sites. Every other cell is set to its distance from the nearest site, or to DISTANCE_FAR if there
 * is no site. */
void distance_transform(const Layout *layout, const SeamLayer *roi, u32 *distances, void *scratch);

#endif
