#ifndef WEFT_OPS_CONVERT_H
#define WEFT_OPS_CONVERT_H

#include <weft/convert.h>

/* weft_convert for validated images in the device's memory: it only queues kernels. */
void convert_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target);

#endif
