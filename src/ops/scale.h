/* weft/scale.h for validated images in the device's memory: these only queue kernels. */
#ifndef WEFT_OPS_SCALE_H
#define WEFT_OPS_SCALE_H

#include <weft/scale.h>

void scale_down_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                      int factor, WeftRounding rounding, WeftAlphaRule alpha);
void scale_up_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target, bool wrap,
                    WeftRounding rounding, WeftAlphaRule alpha);

#endif
