/* Scales radiance down by the mean of its light. A mean of its codes would put out a small sun. */
#ifndef WEFT_OPS_SCALE_LIGHT_H
#define WEFT_OPS_SCALE_LIGHT_H

#include <weft/device.h>

/* Works as weft_scale_down does with WEFT_ALPHA_WEIGHTED, for images that are validated. */
WeftStatus scale_light_down(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                            int factor, WeftError *error);

#endif
