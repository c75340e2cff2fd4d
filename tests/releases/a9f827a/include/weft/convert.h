/* Conversion between pixel formats. */
#ifndef WEFT_CONVERT_H
#define WEFT_CONVERT_H

#include <weft/device.h>

/* Source and target have one size and any formats but Bayer mosaics, and do not overlap. Each lies
 * in host memory or in the device's, and has its own matrix, range and chroma siting: to keep the
 * source's, copy its `color` to the target. Transfer and primaries are not converted.
 *
 * Where only the layout differs (nv12 and yuv420p, rgb24 and bgra), no value changes. Otherwise
 * chroma is resampled linearly and each sample is rounded once. Grey is full-range luma. Alpha is
 * dropped without blending, and is opaque where the source has none. rgb210 counts as RGB on the
 * 8-bit scale, covered where alpha is above 0. */
WEFT_API WeftStatus weft_convert(WeftDevice *device, const WeftImage *source,
                                 const WeftImage *target, WeftError *error);

#endif
