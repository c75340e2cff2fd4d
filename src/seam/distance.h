/* Exact distance transforms on a plane, a cylinder or a sphere. */
#ifndef WEFT_SEAM_DISTANCE_H
#define WEFT_SEAM_DISTANCE_H

#include "seam/layout.h"

/* Distances count this much for the height of a cell. On a sphere they are chords. */
enum { DISTANCE_UNIT = 64, DISTANCE_FAR = 1 << 28 };

size_t distance_scratch_bytes(const Layout *layout);

/* `distances` holds the window's cells, tight. Those that are 0 are the sites; every other one
 * becomes its distance to the nearest site, or DISTANCE_FAR if there is none. */
void distance_transform(const Layout *layout, const SeamLayer *window, u32 *distances,
                        void *scratch);

#endif
