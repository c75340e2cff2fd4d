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
    const i32 first = args->clip_order[0], second = args->clip_order[1],
              third = args->clip_order[2];
    const Colour clipping = {clipping_of(site, 0, args), clipping_of(site, 1, args),
                             clipping_of(site, 2, args)};
    const Lanes first_weight = pick(first, clipping);
    const Lanes both_weight = lanes_min(first_weight, pick(second, clipping));
    const Lanes last = raised(get(site, PLANE_RED + third, 0, 0), lanes_of(args->clipped_level),
                              lanes_min(both_weight, pick(third, clipping)));
    put(site, PLANE_RED + third, last);
    const Lanes middle = raised(get(site, PLANE_RED + second, 0, 0), last, both_weight);
    put(site, PLANE_RED + second, middle);
    put(site, PLANE_RED + first,
        raised(get(site, PLANE_RED + first, 0, 0), mean(middle, last), first_weight));
}

/* Light is kept positive, so that its root can be taken. This much is coded as 0. */
#define DIMMEST 1e-30f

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

INLINE float at_most(float value, float positive_ceiling) {
    FloatBits one = {value};
    const FloatBits other = {positive_ceiling};
    one.bits = imin(one.bits, other.bits);
    return one.number;
}

/* Devices round a division differently, so Newton's method takes its place. */
INLINE float reciprocal(float x) {
    FloatBits guess = {x};
    guess.bits = 0x7ef30000 - guess.bits;
    float inverse = guess.number;
    inverse *= 2 - x * inverse;
    inverse *= 2 - x * inverse;
    return inverse * (2 - x * inverse);
}

INLINE float fifth_power(float x) {
    return x * x * (x * x) * x;
}

/* Returns 8192 x^(1/6). Newton's method finds the inverse root from a guess that divides
 * the float's exponent. */
INLINE u16 radiance_encoded(float x) {
    FloatBits guess = {x};
    guess.bits = 0x4a0e0000 - (i32)((float)guess.bits * (1.0f / 6));
    float root = guess.number;
    root *= (7 - x * root * fifth_power(root)) * (1.0f / 6);
    root *= (7 - x * root * fifth_power(root)) * (1.0f / 6);
    root *= (7 - x * root * fifth_power(root)) * (1.0f / 6);
    return (u16)imin((i32)(x * fifth_power(root) * 8192 + 0.5f), 65535);
}

typedef struct Light {
    float red, green, blue;
} Light;

INLINE Light light_at(LOCAL const u16 *reds, const float *matrix) {
    const float red = reds[0], green = reds[PLANE_SIZE], blue = reds[plane_index(2, 0, 0)];
    const Light light = {at_least(red * matrix[0] + green * matrix[1] + blue * matrix[2], DIMMEST),
                         at_least(red * matrix[3] + green * matrix[4] + blue * matrix[5], DIMMEST),
                         at_least(red * matrix[6] + green * matrix[7] + blue * matrix[8], DIMMEST)};
    return light;
}

/* The brightest colour follows Reinhard's curve with a white point. The others keep their ratios to
 * it, and so the hue, except that all pale alike as the compression grows. */
INLINE Light rolled_off(Light light, Shoulder shoulder) {
    const float knee = shoulder.knee;
    const float peak = at_least(at_least(light.red, light.green), at_least(light.blue, knee));
    const float excess = at_most((peak - knee) * shoulder.per_unit, shoulder.reach);
    const float top = knee + (1 - knee) * excess * (1 + excess * shoulder.per_reach_squared) *
                                 reciprocal(1 + excess);
    const float factor = top * reciprocal(peak), paling = (1 - factor) * (1 - factor);
    const float scale = factor * (1 - paling), white = top * paling;
    const Light result = {light.red * scale + white, light.green * scale + white,
                          light.blue * scale + white};
    return result;
}

INLINE u16 light_encoded(float light, i32 kind) {
    return kind == LIGHT_RADIANCE ? radiance_encoded(light)
                                  : (u16)(i32)(at_most(light, 1) * 65535 + 0.5f);
}

INLINE void develop_light(Site site, const DemosaicArgs *args, i32 kind) {
    LOCAL u16 *reds = samples_at(site, PLANE_RED);
    for (i32 lane = 0; lane < LANE_COUNT; lane++) {
        Light light = light_at(reds + lane, args->to_light);
        if (kind == LIGHT_ROLLED_OFF)
            light = rolled_off(light, args->shoulder);
        reds[lane] = light_encoded(light.red, kind);
        reds[lane + PLANE_SIZE] = light_encoded(light.green, kind);
        reds[lane + 2 * PLANE_SIZE] = light_encoded(light.blue, kind);
    }
}

INLINE void headroom_stages(Tile tile, const DemosaicArgs *args) {
    if (args->rebuilds)
        EACH_SITE(tile, 0, rebuild_clipped(site, args))
    if (args->light == LIGHT_RADIANCE)
        EACH_SITE_ROLLED(tile, 0, develop_light(site, args, LIGHT_RADIANCE))
    if (args->light == LIGHT_CLIPPED)
        EACH_SITE_ROLLED(tile, 0, develop_light(site, args, LIGHT_CLIPPED))
    if (args->light == LIGHT_ROLLED_OFF)
        EACH_SITE_ROLLED(tile, 0, develop_light(site, args, LIGHT_ROLLED_OFF))
}

#endif
