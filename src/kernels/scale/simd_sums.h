/* Sums of taps in 32-bit lanes, which serve every layout, factor and alpha rule. */
#ifndef WEFT_KERNELS_SCALE_SIMD_SUMS_H
#define WEFT_KERNELS_SCALE_SIMD_SUMS_H

#include "kernels/kernel.h"
#include "kernels/scale/args.h"
#include "kernels/shuffle.h"

CpuKernel SIMD_NAME(scale_up);

/* A lane holds one sample or, if the alpha rule matters, a whole pixel. */
typedef enum Lane { LANE_BYTE, LANE_WORD, LANE_RGBA, LANE_RGBA64, LANE_RGB210 } Lane;

/* A sample needs one plane. A pixel needs one for each weighted colour and one for the weight. Sums
 * of 16-bit products would overflow, so their high halves go in three more planes. */
typedef struct Sums {
    vu32 plane[SCALE_SUM_PLANES];
} Sums;

enum { HIGH_PLANES = 4 };

/* These are copied out of the arguments, since the compiler must assume that any store of bytes may
 * change those. */
typedef struct Rules {
    i32 alpha, shift;
    u32 nearest; /* It is all ones or 0. */
} Rules;

INLINE Rules rules_of(const ScaleArgs *args) {
    return (Rules){args->alpha, args->shift, args->nearest ? ~0u : 0};
}

INLINE Lane lane_of(const ScaleArgs *args) {
    if (args->layout.packing == PACKING_RGB210)
        return LANE_RGB210;
    if (args->alpha == ALPHA_PLAIN)
        return args->layout.sample_bytes == 1 ? LANE_BYTE : LANE_WORD;
    return args->layout.sample_bytes == 1 ? LANE_RGBA : LANE_RGBA64;
}

INLINE int lane_bytes(Lane lane) {
    return lane == LANE_BYTE ? 1 : lane == LANE_WORD ? 2 : lane == LANE_RGBA64 ? 8 : 4;
}

INLINE int plane_count(Lane lane) {
    return lane <= LANE_WORD ? 1 : lane == LANE_RGBA64 ? SCALE_SUM_PLANES : 4;
}

/* Returns a mask of the alpha bytes. Where those are all ones, every alpha rule gives the plain
 * mean. */
INLINE vu8 opacity_bytes(const ScaleArgs *args) {
    const u64 alphas = args->layout.sample_bytes == 1 ? 0xff000000ff000000u : 0xffff000000000000u;
    return (vu8)((vu64){0} + (args->alpha == ALPHA_PLAIN ? 0 : alphas));
}

INLINE Sums load_taps(const u8 *from, Lane lane, Rules rules) {
    const Units units = load_units(from, lane_bytes(lane));
    const vu32 low = units.low, high = units.high;
    if (lane <= LANE_WORD)
        return (Sums){{lane == LANE_WORD ? low >> rules.shift : low}};
    if (lane == LANE_RGB210) {
        const vu32 covered = low & (vu32)((vi32)low >> 31);
        return (Sums){{(vu32)((vi32)(covered << 22) >> 22), (vu32)((vi32)(covered << 12) >> 22),
                       (vu32)((vi32)(covered << 2) >> 22), low >> 31}};
    }
    Sums taps = lane == LANE_RGBA ? (Sums){{low & 255, low >> 8 & 255, low >> 16 & 255, low >> 24}}
                                  : (Sums){{low & 65535, low >> 16, high & 65535, high >> 16}};
    const vi32 one = (vi32){0} + 1;
    const vu32 alpha = taps.plane[ALPHA_CHANNEL] = (vu32)min_i32(
        (vi32)taps.plane[ALPHA_CHANNEL], (vi32){0} + (rules.alpha == ALPHA_MASK ? 1 : 65535));
    const vu32 weight = rules.alpha == ALPHA_STRICT ? (vu32)one : alpha;
    for (int colour = 0; colour < 3; colour++) {
        if (lane == LANE_RGBA64)
            taps.plane[HIGH_PLANES + colour] =
                (vu32)multiply_high_u16((vu16)taps.plane[colour], (vu16)weight);
        taps.plane[colour] = (vu32)((vu16)taps.plane[colour] * (vu16)weight);
    }
    return taps;
}

/* Returns a * weight + b. */
INLINE Sums add_sums(Sums a, u32 weight, Sums b, Lane lane) {
    for (int plane = 0; plane < plane_count(lane); plane++)
        b.plane[plane] += a.plane[plane] * weight;
    return b;
}

INLINE vf32 as_floats(vu32 values) {
    return __builtin_convertvector((vi32)values, vf32);
}

/* Returns (high * 65536 + low) / divisor. The quotient has 16 bits, so a float estimate lowered by
 * a half is either right or one too small. The remainder tells which, and only its low 32 bits are
 * needed. */
INLINE vu32 divide(vu32 high, vu32 low, bool has_high, vu32 divisor, vf32 reciprocal) {
    const vf32 dividend = has_high ? as_floats(high) * 65536.0f + as_floats(low) : as_floats(low);
    const vu32 estimate = (vu32) __builtin_convertvector(dividend * reciprocal - 0.5f, vi32);
    const vu32 remainder = (has_high ? (high << 16) + low : low) - estimate * divisor;
    return estimate - (vu32)((vi32)remainder >= (vi32)divisor);
}

INLINE vu32 plain_mean(vu32 sum, u32 count, Rules rules) {
    sum += count / 2 & rules.nearest;
    if (!(count & (count - 1)))
        return sum >> __builtin_ctz(count);
    return divide(sum, sum, false, (vu32){0} + count, (vf32){0} + 1.0f / (float)count);
}

/* Computes the target's samples or pixels from sums whose weights, before alpha, add up to
 * `count`. */
INLINE Units resolve_sums(Sums sums, u32 count, Lane lane, Rules rules) {
    if (lane <= LANE_WORD) {
        const vu32 mean = plain_mean(sums.plane[0], count, rules);
        return (Units){.low = lane == LANE_WORD ? mean << rules.shift : mean};
    }
    const i32 rule = lane == LANE_RGB210 ? ALPHA_MASK : rules.alpha;
    const u32 full = lane == LANE_RGBA ? 255 : 65535;
    const vu32 total = sums.plane[ALPHA_CHANNEL];
    const vu32 divisor =
        rule == ALPHA_STRICT ? (vu32){0} + count : (vu32)max_i32((vi32)total, (vi32){0} + 1);
    const vf32 reciprocal = 1.0f / as_floats(divisor);
    vu32 colours[3];
    for (int colour = 0; colour < 3; colour++) {
        const vu32 sum = sums.plane[colour];
        const vu32 sign = lane == LANE_RGB210 ? (vu32)((vi32)sum >> 31) : (vu32){0};
        const vu32 size = (sum ^ sign) - sign + (divisor / 2 & rules.nearest);
        const vu32 mean = divide(sums.plane[HIGH_PLANES + colour], size, lane == LANE_RGBA64,
                                 divisor, reciprocal);
        colours[colour] = (mean ^ sign) - sign;
    }
    const vu32 alpha = rule == ALPHA_WEIGHTED ? plain_mean(total, count, rules)
                       : rule == ALPHA_MASK   ? (vu32)(total != 0)
                                              : (vu32)(total == count * full);
    if (lane == LANE_RGBA64)
        return (Units){colours[0] | colours[1] << 16, colours[2] | alpha << 16};
    if (lane == LANE_RGBA)
        return (Units){.low = colours[0] | colours[1] << 8 | colours[2] << 16 | alpha << 24};
    return (Units){.low = (colours[0] & 1023) | (colours[1] & 1023) << 10 |
                          (colours[2] & 1023) << 20 | alpha << 31};
}

#endif
