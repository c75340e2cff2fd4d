/* Exact scaling in a picture's own format: down by a whole factor, and up by two.
 *
 * Each component is scaled on its own grid. Source and target have one format, any but a Bayer
 * mosaic, and do not overlap. Each lies in host memory or in the device's.
 *
 * Either may also be a surface of four channels, a CUDA array or an OpenCL image, which needs no
 * stride and no special flags. It passes through a buffer on the device. */
#ifndef WEFT_SCALE_H
#define WEFT_SCALE_H

#include <weft/device.h>

#define WEFT_MAX_SCALE_FACTOR 64

typedef enum WeftRounding {
    WEFT_ROUND_NEAREST = 0, /* halves go away from zero */
    WEFT_ROUND_DOWN = 1,    /* towards zero */
} WeftRounding;

/* No effect on a format without alpha. rgb210 always follows WEFT_ALPHA_MASK. */
typedef enum WeftAlphaRule {
    WEFT_ALPHA_WEIGHTED = 0, /* a tap's colour counts by its alpha; 0 if all are transparent */
    WEFT_ALPHA_PLAIN = 1,    /* alpha is a channel like the others: for premultiplied colour */
    WEFT_ALPHA_MASK = 2,     /* taps with alpha above 0 count alike; opaque if any does, else 0 */
    WEFT_ALPHA_STRICT = 3,   /* plain colour; opaque if every tap is, else transparent */
} WeftAlphaRule;

typedef struct WeftScaleParams {
    size_t size;
    WeftRounding rounding;
    WeftAlphaRule alpha;
    bool wrap; /* the left and right edges join; only scaling up looks across an edge */
} WeftScaleParams;

WEFT_API void weft_scale_defaults(WeftScaleParams *params, size_t size);

/* Each target sample is the mean of a block of `factor` x `factor`, 1 to WEFT_MAX_SCALE_FACTOR.
 * Blocks at the right and bottom edges may be short: the target is ceil(width / factor) x
 * ceil(height / factor). */
WEFT_API WeftStatus weft_scale_down(WeftDevice *device, const WeftImage *source,
                                    const WeftImage *target, int factor,
                                    const WeftScaleParams *params, WeftError *error);

/* Bilinear, with the weights 9, 3, 3 and 1. The target has twice the source's columns or one
 * fewer, and rows likewise. */
WEFT_API WeftStatus weft_scale_up(WeftDevice *device, const WeftImage *source,
                                  const WeftImage *target, const WeftScaleParams *params,
                                  WeftError *error);

#endif
