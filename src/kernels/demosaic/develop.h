/* Raw development: black level and white balance before demosaicing, and the colour matrix and the
 * sRGB curve after it. */
#ifndef WEFT_KERNELS_DEMOSAIC_DEVELOP_H
#define WEFT_KERNELS_DEMOSAIC_DEVELOP_H

#include "kernels/demosaic/tile.h"

INLINE LOCAL u16 *samples_at(Site site, i32 plane) {
    return site.quad + plane_index(plane, site.x, site.y);
}

INLINE u16 levelled(i32 sample, SiteLevels levels) {
    const i32 signal = iclamp(sample - levels.black, 0, levels.span);
    return (u16)imin((signal * levels.gain + (1 << (GAIN_BITS - 1))) >> GAIN_BITS, 65535);
}

INLINE void develop_levels(Site site, const DemosaicArgs *args) {
    const SiteLevels levels = args->levels[2 * site.y + site.x];
    LOCAL u16 *samples = samples_at(site, PLANE_MOSAIC);
    for (i32 lane = 0; lane < LANE_COUNT; lane++)
        samples[lane] = levelled(samples[lane], levels);
}

/* Colours are offset by mid-grey, so that weights whose magnitudes add up to 15 do not overflow. */
INLINE u16 apply_matrix_row(i32 red, i32 green, i32 blue, const i32 *weights) {
    const i32 sum =
        (red - 32768) * weights[0] + (green - 32768) * weights[1] + (blue - 32768) * weights[2];
    const i32 grey = (weights[0] + weights[1] + weights[2]) * (32768 >> MATRIX_BITS);
    return (u16)iclamp(((sum + (1 << (MATRIX_BITS - 1))) >> MATRIX_BITS) + grey, 0, 65535);
}

INLINE void develop_matrix(Site site, const DemosaicArgs *args) {
    LOCAL u16 *reds = samples_at(site, PLANE_RED);
    for (i32 lane = 0; lane < LANE_COUNT; lane++) {
        const i32 red = reds[lane], green = reds[lane + PLANE_SIZE],
                  blue = reds[lane + 2 * PLANE_SIZE];
        reds[lane] = apply_matrix_row(red, green, blue, args->matrix);
        reds[lane + PLANE_SIZE] = apply_matrix_row(red, green, blue, args->matrix + 3);
        reds[lane + 2 * PLANE_SIZE] = apply_matrix_row(red, green, blue, args->matrix + 6);
    }
}

/* Applies the sRGB curve, to within 1 in 65535. The power is a polynomial in the mantissa times a
 * polynomial in the exponent. That needs no table, and every device adds and multiplies floats
 * alike. */
INLINE u16 srgb_encoded(i32 linear) {
    union {
        float number;
        i32 bits;
    } split = {(float)imax(linear, 128)};
    const float e = (float)((split.bits >> 23) - 138);
    split.bits = (split.bits & 0x7fffff) | 0x3f800000;
    const float m = split.number - 1.5f;
    const float of_mantissa =
        1.1840523f +
        m * (0.3289063f +
             m * (-0.063859593f + m * (0.022423018f + m * (-0.010658139f + m * 0.005239198f))));
    const float of_exponent =
        16314.831f +
        e * (4711.9089f +
             e * (680.43868f +
                  e * (65.505475f +
                       e * (4.7247382f +
                            e * (0.27301973f + e * (0.013727949f + e * 0.00056172353f))))));
    const i32 curved = imin((i32)(of_mantissa * of_exponent - 3603.925f), 65535);
    const i32 is_linear = -(linear < 206);
    return (u16)(((linear * 26460 + 1024) >> 11 & is_linear) | (curved & ~is_linear));
}

INLINE void develop_curve(Site site, i32 plane) {
    LOCAL u16 *samples = samples_at(site, plane);
    for (i32 lane = 0; lane < LANE_COUNT; lane++)
        samples[lane] = srgb_encoded(samples[lane]);
}

#endif
