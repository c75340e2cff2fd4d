/* The operations of lanes_single.h on a vector of samples. */
#ifndef WEFT_KERNELS_DEMOSAIC_LANES_VECTOR_H
#define WEFT_KERNELS_DEMOSAIC_LANES_VECTOR_H

#include "kernels/simd.h"

#define LOCAL

enum { LANE_COUNT = LANES16 };
typedef vu16 Lanes;

/* The lanes are in the order that zip_low and zip_high produce. */
typedef struct Squares {
    vi32 low, high;
} Squares;

VECTOR_BINARY(mean, Lanes, avg_epu16, vrhaddq_u16, uint16x8_t)
VECTOR_BINARY(lanes_add_sat, Lanes, adds_epu16, vqaddq_u16, uint16x8_t)
VECTOR_BINARY(lanes_sub_sat, Lanes, subs_epu16, vqsubq_u16, uint16x8_t)
/* These two work within each 16 bytes, and `unzip` undoes them. */
VECTOR_BINARY(zip_low, Lanes, unpacklo_epi16, vzip1q_u16, uint16x8_t)
VECTOR_BINARY(zip_high, Lanes, unpackhi_epi16, vzip2q_u16, uint16x8_t)

INLINE Lanes unzip(vi32 low, vi32 high) {
#ifdef X86
    return (Lanes)X86(packs_epi32)((NativeVector)low, (NativeVector)high);
#else
    return (Lanes)vuzp1q_u16((uint16x8_t)low, (uint16x8_t)high);
#endif
}

INLINE Lanes lanes_load(const u16 *from) {
    return (Lanes)vload(from);
}

INLINE void lanes_store(u16 *to, Lanes value) {
    vstore(to, value);
}

INLINE Lanes lanes_of(i32 value) {
    return (Lanes){0} + (u16)value;
}

INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return min_u16(a, b);
}

INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return max_u16(a, b);
}

INLINE Lanes lanes_abs_diff(Lanes a, Lanes b) {
    return lanes_max(a, b) - lanes_min(a, b);
}

INLINE Lanes lanes_abs_diff15(Lanes a, Lanes b) {
#ifdef X86
    return (Lanes)X86(abs_epi16)((NativeVector)(a - b));
#else
    return (Lanes)vabdq_u16((uint16x8_t)a, (uint16x8_t)b);
#endif
}

INLINE Lanes lanes_mul_high(Lanes a, Lanes b) {
    return multiply_high_u16(a, b);
}

INLINE Lanes add_weighted(Lanes sum, Lanes value, i32 weight) {
    const Lanes product = lanes_mul_high(value, lanes_of(iabs(weight)));
    return weight < 0 ? sum - product : sum + product;
}

INLINE Lanes add_difference(Lanes base, Lanes plus, Lanes minus) {
    return lanes_sub_sat(lanes_add_sat(base, lanes_sub_sat(plus, minus)),
                         lanes_sub_sat(minus, plus));
}

INLINE Lanes add_half_difference(Lanes base, Lanes plus, Lanes minus) {
    return add_difference(base, plus >> 1, minus >> 1);
}

INLINE Lanes add_double_difference(Lanes base, Lanes plus, Lanes minus) {
    return add_difference(add_difference(base, plus, minus), plus, minus);
}

INLINE Lanes if_greater(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
    const Lanes greater = (Lanes)((vi16)a > (vi16)b);
    return (then & greater) | (otherwise & ~greater);
}

/* The float division is exact enough: with a dividend under 2^24, the quotient never rounds up to
 * an integer. */
INLINE vi32 ratio256_wide(Lanes part, Lanes whole) {
    const vf32 dividend = __builtin_convertvector((vi32)part << 8, vf32);
    return __builtin_convertvector(dividend / __builtin_convertvector((vi32)whole, vf32), vi32);
}

INLINE Lanes ratio256(Lanes part, Lanes whole) {
    const Lanes zero = {0}, divisor = lanes_max(whole, lanes_of(1));
    return unzip(ratio256_wide(zip_low(part, zero), zip_low(divisor, zero)),
                 ratio256_wide(zip_high(part, zero), zip_high(divisor, zero)));
}

INLINE Squares squared_distance(Lanes a0, Lanes b0, Lanes a1, Lanes b1) {
    const vi16 low = (vi16)zip_low(a0 - a1, b0 - b1), high = (vi16)zip_high(a0 - a1, b0 - b1);
    return (Squares){dot_pairs_i16(low, low), dot_pairs_i16(high, high)};
}

INLINE Squares squares_min(Squares a, Squares b) {
    return (Squares){min_i32(a.low, b.low), min_i32(a.high, b.high)};
}

INLINE Squares squares_max(Squares a, Squares b) {
    return (Squares){max_i32(a.low, b.low), max_i32(a.high, b.high)};
}

INLINE Lanes decrement_if_over(Lanes count, Lanes value, Lanes limit, Squares square,
                               Squares square_limit) {
    const Lanes far = unzip(square.low > square_limit.low, square.high > square_limit.high);
    return count + (far | (Lanes)((vi16)value > (vi16)limit));
}

#endif
