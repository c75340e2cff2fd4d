/* These queue the kernels of weft/scale.h, for images that are validated and in the device's
 * memory. */
#ifndef WEFT_OPS_SCALE_H
#define WEFT_OPS_SCALE_H

#include <weft/scale.h>

void scale_down_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                      int factor, WeftRounding rounding, WeftAlphaRule alpha);
/* This leaves the chroma of planar YUV alone. It rounds to the nearest, and ignores alpha. */
void scale_down_first_plane_queue(WeftDevice *device, const WeftImage *source,
                                  const WeftImage *target, int factor);
void scale_up_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target, bool wrap,
                    WeftRounding rounding, WeftAlphaRule alpha);

#endif
