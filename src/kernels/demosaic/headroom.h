/* Raw development with headroom. Each colour keeps all of its range through demosaicing, so the
 * colours clip at different levels. Those that clipped are then rebuilt from the others. */
#ifndef WEFT_KERNELS_DEMOSAIC_HEADROOM_H
#define WEFT_KERNELS_DEMOSAIC_HEADROOM_H

#include "kernels/demosaic/bilinear.h"
#include "kernels/demosaic/develop.h"
#include "kernels/tiles/real.h"

/* Returns the highest sample of each colour within `reach` of a site. An interpolated value would
 * not do, since it may fall below the clipping level at the edge of a clipped area. */
INLINE Colour highest_nearby(Site site, i32 reach) {
    Colour highest = {lanes_of(0), lanes_of(0), lanes_of(0)};
    UNROLL for (i32 dy = -reach; dy <= reach; dy++) {
        UNROLL for (i32 dx = -reach; dx <= reach; dx++) {
            const Lanes sample = get(site, PLANE_MOSAIC, dx, dy);
            if (is_green(site_offset(site, dx, dy)))
                highest.green = lanes_max(highest.green, sample);
            else if ((site.y + dy) & 1)
                highest.blue = lanes_max(highest.blue, sample);
            else
                highest.red = lanes_max(highest.red, sample);
        }
    }
    return highest;
}

/* Returns how far a value is along a ramp, from 0 to 65535. */
INLINE Lanes weight_of(Lanes value, ClipRamp ramp) {
    const Lanes past = add_difference(lanes_of(0), value, lanes_of(ramp.start));
    return lanes_min(past, lanes_of(ramp.width)) * lanes_of(ramp.slope);
}

/* Does that for the colour that has this place in the order of clipping. */
INLINE Lanes weight_at(Colour colour, i32 place, const DemosaicArgs *args) {
    const i32 which = args->clip_order[place];
    return weight_of(which == 0   ? colour.red
                     : which == 1 ? colour.green
                                  : colour.blue,
                     args->ramps[place]);
}

INLINE Lanes raised(Lanes value, Lanes level, Lanes weight) {
    return value + lanes_mul_high(lanes_max(level, value) - value, weight);
}

INLINE Lanes moved(Lanes value, Lanes level, Lanes weight) {
    return raised(value, level, weight) - lanes_mul_high(value - lanes_min(level, value), weight);
}

INLINE void move_towards(Site site, i32 plane, Lanes level, Lanes weight) {
    put(site, plane, moved(get(site, plane, 0, 0), level, weight));
}

/* The better methods take each colour's detail from the others, and a clipped colour has none. That
 * would leave a pattern of dots, so each colour is interpolated by itself there. */
INLINE void smooth_clipped(Site site, const DemosaicArgs *args) {
    const Colour plain = bilinear(site);
    const Lanes weight = weight_at(plain, 0, args);
    move_towards(site, PLANE_RED, plain.red, weight);
    move_towards(site, PLANE_GREEN, plain.green, weight);
    move_towards(site, PLANE_BLUE, plain.blue, weight);
}

/* The colour that clips first is raised to the mean of the other two. Where it has clipped, the
 * second is raised to the third as it nears its own limit. So white light stays neutral at any
 * level, and coloured light pales gradually. */
INLINE void rebuild_clipped(Site site, const DemosaicArgs *args) {
    const i32 first = args->clip_order[0], second = args->clip_order[1];
    const i32 third = args->clip_order[2];
    const Lanes clipped = weight_at(highest_nearby(site, 1), 0, args);
    const Lanes own = get(site, PLANE_RED + second, 0, 0),
                last = get(site, PLANE_RED + third, 0, 0);
    const Lanes middle = raised(own, last, lanes_min(clipped, weight_of(own, args->ramps[1])));
    const Lanes grey = mean(middle, last);
    put(site, PLANE_RED + first, raised(get(site, PLANE_RED + first, 0, 0), grey, clipped));
    /* Colour at the edge of a wholly clipped area comes only from where the sites happen to lie. */
    const Colour around = highest_nearby(site, 2);
    const Lanes fringe =
        lanes_min(clipped, lanes_min(weight_at(around, 1, args), weight_at(around, 2, args)));
    put(site, PLANE_RED + second, moved(middle, grey, fringe));
    put(site, PLANE_RED + third, moved(last, grey, fringe));
}

INLINE float fifth_power(float x) {
    return x * x * (x * x) * x;
}

/* Returns 8192 x^(1/6). Newton's method finds the inverse root from a guess that divides
 * the float's exponent. */
INLINE u16 radiance_encoded(float x) {
    RealBits guess = {x};
    guess.bits = 0x4a0e0000 - (i32)((float)guess.bits * (1.0f / 6));
    float root = guess.real;
    root *= (7 - x * root * fifth_power(root)) * (1.0f / 6);
    root *= (7 - x * root * fifth_power(root)) * (1.0f / 6);
    root *= (7 - x * root * fifth_power(root)) * (1.0f / 6);
    return (u16)imin(real_round(x * fifth_power(root) * 8192), 65535);
}

typedef struct Light {
    float red, green, blue;
} Light;

/* Light is kept positive, so that its root can be taken. */
INLINE Light light_at(LOCAL const u16 *reds, const float *matrix) {
    const float red = reds[0], green = reds[PLANE_SIZE], blue = reds[plane_index(2, 0, 0)];
    const Light light = {
        real_at_least(red * matrix[0] + green * matrix[1] + blue * matrix[2], REAL_TINY),
        real_at_least(red * matrix[3] + green * matrix[4] + blue * matrix[5], REAL_TINY),
        real_at_least(red * matrix[6] + green * matrix[7] + blue * matrix[8], REAL_TINY)};
    return light;
}

/* The brightest colour follows Reinhard's curve with a white point. The others keep their ratios to
 * it, and so the hue, except that all pale alike as the compression grows. */
INLINE Light rolled_off(Light light, Shoulder shoulder) {
    const float knee = shoulder.knee;
    const float peak =
        real_at_least(real_at_least(light.red, light.green), real_at_least(light.blue, knee));
    const float excess = real_limit_size((peak - knee) * shoulder.per_unit, shoulder.reach);
    const float top = knee + (1 - knee) * excess * (1 + excess * shoulder.per_reach_squared) *
                                 real_inverse(1 + excess);
    const float factor = top * real_inverse(peak), paling = (1 - factor) * (1 - factor);
    const float least = real_limit_size(real_limit_size(light.red, light.green), light.blue);
    const float glare = real_limit_size(
        real_at_least((least - shoulder.glare_start) * shoulder.per_glare, 1e-6f), 1);
    const float scale = factor * (1 - paling);
    const float white = top * paling + shoulder.glare_lift * glare * glare * glare;
    const Light result = {light.red * scale + white, light.green * scale + white,
                          light.blue * scale + white};
    return result;
}

INLINE u16 light_encoded(float light, i32 kind) {
    return kind == LIGHT_RADIANCE ? radiance_encoded(light)
                                  : (u16)real_round(real_limit_size(light, 1) * 65535);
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

INLINE void headroom_stages(Tile tile, const DemosaicArgs *args, i32 method) {
    if (args->rebuilds && (method == METHOD_AHD || method == METHOD_FINE))
        EACH_SITE(tile, 0, smooth_clipped(site, args))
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
