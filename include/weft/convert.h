/* Conversion between pixel formats. */
#ifndef WEFT_CONVERT_H
#define WEFT_CONVERT_H

#include <weft/device.h>

/* Source and target have the same size, any formats but Bayer mosaics, and do not overlap. Each
 * lies in host memory or in the device's, and has its own matrix, range and chroma siting: to keep
 * the source's, copy its `color` to the target. Primaries are not converted, and of the transfers
 * only WEFT_TRANSFER_RADIANCE is. Radiance is tone-mapped for a target that is not radiance, at a
 * level that suits the picture; if none of it exceeds 1, it only gets the sRGB curve. The other way
 * round, that curve is undone. Both are done on the host, and wait for the device.
 *
 * Where only the layout differs (nv12 and yuv420p, rgb24 and bgra), no value changes. Otherwise
 * chroma is resampled linearly and each sample is rounded once. Grey is full-range luma. Alpha is
 * dropped without blending, and is opaque where the source has none. rgb210 counts as RGB on the
 * 8-bit scale, covered where alpha is above 0.
 *
 * Of mosaics, a MIPI-packed one can be unpacked to the 16-bit format of its pattern. No value
 * changes, so the target's `bits` must be the source's: 10 or 12, unless that claims fewer. */
WEFT_API WeftStatus weft_convert(WeftDevice *device, const WeftImage *source,
                                 const WeftImage *target, WeftError *error);

#endif
