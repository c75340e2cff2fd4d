#ifndef WEFT_OPS_CONVERT_H
#define WEFT_OPS_CONVERT_H

#include <weft/convert.h>

/* Queues the kernels of weft_convert, for images that are validated and in the device's memory. */
void convert_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target);

/* Does what weft_convert does for validated images, but leaves their transfers alone. */
WeftStatus convert_values(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                          WeftError *error);

#endif
