/* How far each point of a frame lies from what its camera does not see, because of its crop, its
 * mask or the end of its lens. The frame's own edges do not count. */
#ifndef WEFT_CALIB_CLEARANCE_H
#define WEFT_CALIB_CLEARANCE_H

#include <weft/rig.h>

#include "calib/gray.h"

/* Makes a small map of the camera's frame, whose pixels the caller frees. `mask` may be NULL. */
WeftStatus clearance_create(const WeftCamera *camera, const WeftImage *mask, Gray *map,
                            WeftError *error);

/* Returns the distance in the pixels of a picture of this size. It is negative where the camera
 * sees nothing. */
double clearance_at(const Gray *map, int width, int height, const double at[2]);

#endif
