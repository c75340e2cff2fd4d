/* Raw development with headroom. Each colour keeps all of its range through demosaicing, so the
 * colours clip at different levels. Those that clipped are then rebuilt from the others. */
#ifndef WEFT_KERNELS_DEMOSAIC_HEADROOM_H
#define WEFT_KERNELS_DEMOSAIC_HEADROOM_H

#include "kernels/demosaic/develop.h"

/* Returns the highest sample of a colour in the 3x3 sites round this one. An interpolated value
 * would not do, since it may fall below the clipping level at the edge of a clipped area. */
INLINE Lanes highest_nearby(Site site, i32 colour) {
    Lanes highest = lanes_of(0);
    UNROLL for (i32 dy = -1; dy <= 1; dy++) {
        UNROLL for (i32 dx = -1; dx <= 1; dx++) {
            if (((site.x + dx) & 1) + ((site.y + dy) & 1) == colour)
                highest = lanes_max(highest, get(site, PLANE_MOSAIC, dx, dy));
        }
    }
    return highest;
}

/* Returns how surely a colour has clipped, from 0 to 65535. */
INLINE Lanes clipping_of(Site site, i32 colour, const DemosaicArgs *args) {
    const ClipRamp ramp = args->ramps[colour];
    const Lanes past =
        add_difference(lanes_of(0), highest_nearby(site, colour), lanes_of(ramp.start));
    return lanes_min(past, lanes_of(ramp.width)) * lanes_of(ramp.slope);
}

INLINE Lanes pick(i32 colour, Colour from) {
    return colour == 0 ? from.red : colour == 1 ? from.green : from.blue;
}

INLINE Lanes raised(Lanes value, Lanes level, Lanes weight) {
    return value + lanes_mul_high(lanes_max(level, value) - value, weight);
}

/* The colour that clips first is raised to the mean of the other two. Once the second has clipped
 * as well, it is raised to the third. So white light stays neutral at any level, and a blue sky
 * stays blue for as long as the sensor can tell. */
INLINE void rebuild_clipped(Site site, const DemosaicArgs *args) {
    const i32 first = args->clip_order[0], second = args->clip_order[1];
    const Colour clipping = {clipping_of(site, 0, args), clipping_of(site, 1, args),
                             clipping_of(site, 2, args)};
    const Lanes first_weight = pick(first, clipping);
    const Lanes both_weight = lanes_min(first_weight, pick(second, clipping));
    const Lanes last = get(site, PLANE_RED + args->clip_order[2], 0, 0);
    const Lanes middle = raised(get(site, PLANE_RED + second, 0, 0), last, both_weight);
    put(site, PLANE_RED + second, middle);
    put(site, PLANE_RED + first,
        raised(get(site, PLANE_RED + first, 0, 0), mean(middle, last), first_weight));
}

typedef union FloatBits {
    float number;
    i32 bits;
} FloatBits;

/* Positive floats are ordered as their bits are, and compilers vectorise the integer form. */
INLINE float at_least(float value, float positive_floor) {
    FloatBits one = {value};
    const FloatBits other = {positive_floor};
    one.bits = imax(one.bits, other.bits);
    return one.number;
}

INLINE float fifth_power(float x) {
    return x * x * (x * x) * x;
}

/* Returns 8192 light^(1/6). Newton's method finds the inverse root with no division, which devices
 * round differently. Its first guess comes from dividing the float's exponent. */
INLINE u16 radiance_encoded(float light) {
    const float x = at_least(light, 1e-30f);
    FloatBits guess = {x};
    guess.bits = 0x4a0e0000 - (i32)((float)guess.bits * (1.0f / 6));
    float root = guess.number;
    root *= (7 - x * root * fifth_power(root)) * (1.0f / 6);
    root *= (7 - x * root * fifth_power(root)) * (1.0f / 6);
    root *= (7 - x * root * fifth_power(root)) * (1.0f / 6);
    return (u16)imin((i32)(x * fifth_power(root) * 8192 + 0.5f), 65535);
}

INLINE float light_of(float red, float green, float blue, const float *weights) {
    return red * weights[0] + green * weights[1] + blue * weights[2];
}

INLINE void develop_radiance(Site site, const DemosaicArgs *args) {
    LOCAL u16 *reds = samples_at(site, PLANE_RED);
    for (i32 lane = 0; lane < LANE_COUNT; lane++) {
        const float red = reds[lane], green = reds[lane + PLANE_SIZE],
                    blue = reds[lane + 2 * PLANE_SIZE];
        reds[lane] = radiance_encoded(light_of(red, green, blue, args->to_light));
        reds[lane + PLANE_SIZE] = radiance_encoded(light_of(red, green, blue, args->to_light + 3));
        reds[lane + 2 * PLANE_SIZE] =
            radiance_encoded(light_of(red, green, blue, args->to_light + 6));
    }
}

#endif
