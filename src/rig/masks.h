/* Finds what a rig's masks exclude from each camera: its picture, and Hugin's five types of
 * polygon. Another camera's include mask is not a polygon in this camera's picture, since it may
 * pass behind the lens or round its rim. So the result is given for one position, or as a bit for
 * each pixel. Crops are not included. */
#ifndef WEFT_RIG_MASKS_H
#define WEFT_RIG_MASKS_H

#include <weft/rig.h>

/* Returns false if no mask can exclude anything from this camera. */
bool masks_affect(const WeftRig *rig, int camera);

/* Returns whether a position in a frame of this size is excluded. */
bool masks_exclude(const WeftRig *rig, int camera, int width, int height, double x, double y);

/* Sets bit x % 8 of bits[y * stride + x / 8] for each pixel that is excluded from a frame of this
 * size, which need not have the camera's aspect ratio. The other bits are left as they are. */
WeftStatus masks_draw(const WeftRig *rig, int camera, int width, int height, uint8_t *bits,
                      size_t stride, WeftError *error);

#endif
