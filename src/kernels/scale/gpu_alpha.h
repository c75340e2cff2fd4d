/* Scales 8-bit RGBA by its alpha rule on a GPU. Floats hold every sum exactly, and the three
 * colours share one reciprocal in place of three integer divisions. */
#ifndef WEFT_KERNELS_SCALE_GPU_ALPHA_H
#define WEFT_KERNELS_SCALE_GPU_ALPHA_H

#include "kernels/gpu.h"
#include "kernels/scale/args.h"
#include "kernels/tiles/real.h"

/* Adding this to a small float rounds it to the nearest integer, and leaves that in the low byte.
 */
#define ROUNDER 12582912.0f
/* A byte in bits 8 to 15 of this float adds its value to it. */
#define BYTE_BASE 32768.0f

/* The alpha rule and the rounding, as numbers, so that one path serves all. */
typedef struct AlphaRule {
    float least_weight, most_weight; /* A tap's weight is its alpha, clamped to these. */
    float colour_base;               /* To round down, a half is taken from each colour. */
    float per_alpha, alpha_bias;     /* They map the sum of alphas to the result, from 0 to 1. */
} AlphaRule;

/* The taps' weights add up to `total`, which is at most 16. */
INLINE AlphaRule alpha_rule(const ScaleArgs *args, i32 total) {
    const bool is_weighted = args->alpha == ALPHA_WEIGHTED, is_strict = args->alpha == ALPHA_STRICT;
    const float opaque = (float)(255 * total);
    const float rounding = args->nearest ? 0.25f : 0.25f - 0.5f * (float)total;
    const AlphaRule rule = {is_strict ? 1.0f : 0.0f, is_weighted ? 255.0f : 1.0f,
                            args->nearest ? BYTE_BASE : BYTE_BASE + 0.5f,
                            is_weighted ? 1 / opaque : 1.0f,
                            is_weighted ? rounding * (1 / opaque)
                            : is_strict ? 1 - opaque
                                        : 0.0f};
    return rule;
}

/* The sums over some taps of the weighted colours, of alpha and of the weights. */
typedef struct AlphaSums {
    float colours[3], alpha, weight;
} AlphaSums;

INLINE float byte_over_base(u32 pixel, i32 channel) {
    const RealBits base = {BYTE_BASE};
    RealBits sum;
    sum.bits = (i32)pick_bytes(pixel, (u32)base.bits, 0x7604 | (u32)channel << 4);
    return sum.real;
}

INLINE AlphaSums add_tap(AlphaSums sums, u32 pixel, AlphaRule rule) {
    const float alpha = byte_over_base(pixel, ALPHA_CHANNEL) - BYTE_BASE;
    const float weight = fmin(fmax(alpha, rule.least_weight), rule.most_weight);
    UNROLL
    for (i32 channel = 0; channel < 3; channel++)
        sums.colours[channel] =
            fma(byte_over_base(pixel, channel) - rule.colour_base, weight, sums.colours[channel]);
    sums.alpha += alpha;
    sums.weight += weight;
    return sums;
}

/* A colour's biases must add up to a quarter, so that no quotient is a tie. The other sums start at
 * -0, since the compiler may drop an addition of that. */
INLINE AlphaSums empty_sums(float bias) {
    const AlphaSums sums = {{bias, bias, bias}, -0.0f, -0.0f};
    return sums;
}

INLINE AlphaSums three_to_one(AlphaSums near, AlphaSums far) {
    UNROLL
    for (i32 channel = 0; channel < 3; channel++)
        far.colours[channel] = fma(near.colours[channel], 3.0f, far.colours[channel]);
    far.alpha = fma(near.alpha, 3.0f, far.alpha);
    far.weight = fma(near.weight, 3.0f, far.weight);
    return far;
}

/* The weight is at most 4080, and a quotient is at most 255.25 and at least 1 / (4 weight) from a
 * tie. So a reciprocal with a relative error of up to 2^-22 gives the exact result. */
INLINE float weight_reciprocal(float weight) {
#ifdef HAVE_PTX
    /* This errs by 2^-23. A weight of 0 gives infinity, whose low byte is the 0 that is wanted. */
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(weight));
    return weight;
#else
    const float divisor = fmax(weight, 1.0f), guess = 1 / divisor;
    return fma(fma(-divisor, guess, 1.0f), guess, guess);
#endif
}

INLINE u32 rounded_product(float a, float b) {
    const RealBits sum = {fma(a, b, ROUNDER)};
    return (u32)sum.bits;
}

INLINE u32 resolve_pixel(AlphaSums sums, AlphaRule rule) {
    const float reciprocal = weight_reciprocal(sums.weight);
    float alpha = fma(sums.alpha, rule.per_alpha, rule.alpha_bias);
#ifdef HAVE_PTX
    asm("cvt.sat.f32.f32 %0, %0;" : "+f"(alpha));
#else
    alpha = real_clamp(alpha, 0, 1);
#endif
    return pick_bytes(
        pick_bytes(rounded_product(sums.colours[0], reciprocal),
                   rounded_product(sums.colours[1], reciprocal), 0x40),
        pick_bytes(rounded_product(sums.colours[2], reciprocal), rounded_product(alpha, 255), 0x40),
        0x5410);
}

/* Scales down one block of pixels, whose rows are `pitch` apart. */
INLINE u32 downscale_by_alpha(const ScaleArgs *args, const u32 *pixels, i32 pitch, i32 factor) {
    const AlphaRule rule = alpha_rule(args, factor * factor);
    AlphaSums sums = empty_sums(0.25f);
    UNROLL
    for (i32 tap = 0; tap < factor * factor; tap++)
        sums = add_tap(sums, pixels[tap / factor * pitch + tap % factor], rule);
    return resolve_pixel(sums, rule);
}

/* Returns the sums of target column x over one source row, which `pixels` starts one before. */
INLINE AlphaSums upscale_across(const u32 *pixels, i32 x, AlphaRule rule) {
    const AlphaSums empty = empty_sums(0.25f / 16);
    return three_to_one(add_tap(empty, pixels[1 + x / 2], rule),
                        add_tap(empty, pixels[x / 2 + x % 2 * 2], rule));
}

/* Scales up to pixel x of the target row that is nearer to `near` than to `far`. */
INLINE u32 upscale_by_alpha(const ScaleArgs *args, const u32 *near, const u32 *far, i32 x) {
    const AlphaRule rule = alpha_rule(args, 16);
    return resolve_pixel(three_to_one(upscale_across(near, x, rule), upscale_across(far, x, rule)),
                         rule);
}

#endif
