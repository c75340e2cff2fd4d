/* Exact scaling in a picture's own format: down by an integer factor, and up by two.
 *
 * Each component is scaled at its own resolution. Source and target have the same format, which may
 * be any but a Bayer mosaic, and do not overlap. Each lies in host memory or in the device's.
 *
 * Either may also be a surface of four channels, that is a CUDA array or an OpenCL image, which
 * needs no stride and no special flags. It is copied through a buffer on the device. */
#ifndef WEFT_SCALE_H
#define WEFT_SCALE_H

#include <weft/device.h>

#define WEFT_MAX_SCALE_FACTOR 64

typedef enum WeftRounding {
    WEFT_ROUND_NEAREST = 0, /* Halves are rounded away from zero. */
    WEFT_ROUND_DOWN = 1,    /* Values are rounded towards zero. */
} WeftRounding;

/* How alpha affects the taps, which are the source pixels that make one target pixel. It has no
 * effect on a format without alpha. rgb210 always follows WEFT_ALPHA_MASK. */
typedef enum WeftAlphaRule {
    /* Colours are weighted by alpha, and are 0 if every tap is transparent. */
    WEFT_ALPHA_WEIGHTED = 0,
    /* Alpha is scaled like any other channel, as suits premultiplied colour. */
    WEFT_ALPHA_PLAIN = 1,
    /* Taps with alpha above 0 have equal weight. The result is opaque if there is such a tap, and
     * otherwise 0. */
    WEFT_ALPHA_MASK = 2,
    /* Colours are not weighted. The result is opaque if every tap is, and otherwise transparent. */
    WEFT_ALPHA_STRICT = 3,
} WeftAlphaRule;

typedef struct WeftScaleParams {
    size_t size;
    WeftRounding rounding;
    WeftAlphaRule alpha;
    /* The right edge continues at the left edge. Only scaling up reads across an edge. */
    bool wrap;
} WeftScaleParams;

WEFT_API void weft_scale_defaults(WeftScaleParams *params, size_t size);

/* Scales down with a box filter: each target sample is the mean of a block of `factor` x `factor`,
 * where `factor` is 1 to WEFT_MAX_SCALE_FACTOR. Blocks at the right and bottom edges may be
 * smaller, so the target is ceil(width / factor) x ceil(height / factor).
 *
 * Of WEFT_TRANSFER_RADIANCE the mean is that of the light, rounded to the nearest, unless it has
 * alpha and the rule is not WEFT_ALPHA_WEIGHTED. */
WEFT_API WeftStatus weft_scale_down(WeftDevice *device, const WeftImage *source,
                                    const WeftImage *target, int factor,
                                    const WeftScaleParams *params, WeftError *error);

/* Scales up by two bilinearly, with the weights 9, 3, 3 and 1. The target has twice the source's
 * columns or one fewer, and likewise for rows. */
WEFT_API WeftStatus weft_scale_up(WeftDevice *device, const WeftImage *source,
                                  const WeftImage *target, const WeftScaleParams *params,
                                  WeftError *error);

#endif
