/* What a rig's mask polygons take out of each camera, with all five types resolved. Another
 * camera's include mask is no polygon in this picture (it may pass behind the lens, or round its
 * rim), so the answer is given for a position, or as a bit for each pixel. Crops are not included.
 */
#ifndef WEFT_RIG_MASKS_H
#define WEFT_RIG_MASKS_H

#include <weft/rig.h>

/* False if nothing can be taken out of this camera. */
bool masks_affect(const WeftRig *rig, int camera);

/* For a position in a frame of this size. */
bool masks_exclude(const WeftRig *rig, int camera, int width, int height, double x, double y);

/* Sets bit x % 8 of bits[y * stride + x / 8] for each pixel that is taken out of a frame of this
 * size, which need not have the camera's shape. The other bits are left as they are. */
WeftStatus masks_draw(const WeftRig *rig, int camera, int width, int height, uint8_t *bits,
                      size_t stride, WeftError *error);

#endif
