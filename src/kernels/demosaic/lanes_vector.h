/* The operations of lanes_single.h on a vector of samples. */
#ifndef WEFT_KERNELS_DEMOSAIC_LANES_VECTOR_H
#define WEFT_KERNELS_DEMOSAIC_LANES_VECTOR_H

#include "kernels/simd.h"

#define LOCAL

enum { LANE_COUNT = LANES16 };
typedef vu16 Lanes;

/* In the order that zip_low and zip_high leave. */
typedef struct Squares {
    vi32 low, high;
} Squares;

VECTOR_BINARY(mean, Lanes, avg_epu16, vrhaddq_u16, uint16x8_t)
VECTOR_BINARY(capped_sum, Lanes, adds_epu16, vqaddq_u16, uint16x8_t)
VECTOR_BINARY(excess, Lanes, subs_epu16, vqsubq_u16, uint16x8_t)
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

INLINE Lanes least(Lanes a, Lanes b) {
    return min_u16(a, b);
}

INLINE Lanes most(Lanes a, Lanes b) {
    return max_u16(a, b);
}

INLINE Lanes gap(Lanes a, Lanes b) {
    return most(a, b) - least(a, b);
}

INLINE Lanes short_gap(Lanes a, Lanes b) {
#ifdef X86
    return (Lanes)X86(abs_epi16)((NativeVector)(a - b));
#else
    return (Lanes)vabdq_u16((uint16x8_t)a, (uint16x8_t)b);
#endif
}

INLINE Lanes scaled(Lanes a, Lanes b) {
    return multiply_high_u16(a, b);
}

INLINE Lanes moved(Lanes base, Lanes plus, Lanes minus) {
    return excess(capped_sum(base, excess(plus, minus)), excess(minus, plus));
}

INLINE Lanes moved_half(Lanes base, Lanes plus, Lanes minus) {
    return moved(base, plus >> 1, minus >> 1);
}

INLINE Lanes moved_twice(Lanes base, Lanes plus, Lanes minus) {
    return moved(moved(base, plus, minus), plus, minus);
}

INLINE Lanes if_greater(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
    const Lanes greater = (Lanes)((vi16)a > (vi16)b);
    return (then & greater) | (otherwise & ~greater);
}

/* A dividend under 2^24 is too small for the quotient to round up to a whole number. */
INLINE vi32 share_wide(Lanes part, Lanes whole) {
    const vf32 dividend = __builtin_convertvector((vi32)part << 8, vf32);
    return __builtin_convertvector(dividend / __builtin_convertvector((vi32)whole, vf32), vi32);
}

INLINE Lanes share(Lanes part, Lanes whole) {
    const Lanes zero = {0}, divisor = most(whole, lanes_of(1));
    return unzip(share_wide(zip_low(part, zero), zip_low(divisor, zero)),
                 share_wide(zip_high(part, zero), zip_high(divisor, zero)));
}

INLINE Squares squared_distance(Lanes a0, Lanes b0, Lanes a1, Lanes b1) {
    const vi16 low = (vi16)zip_low(a0 - a1, b0 - b1), high = (vi16)zip_high(a0 - a1, b0 - b1);
    return (Squares){dot_pairs_i16(low, low), dot_pairs_i16(high, high)};
}

INLINE Squares squares_least(Squares a, Squares b) {
    return (Squares){min_i32(a.low, b.low), min_i32(a.high, b.high)};
}

INLINE Squares squares_most(Squares a, Squares b) {
    return (Squares){max_i32(a.low, b.low), max_i32(a.high, b.high)};
}

INLINE Lanes drop_if_beyond(Lanes count, Lanes value, Lanes limit, Squares square,
                            Squares square_limit) {
    const Lanes far = unzip(square.low > square_limit.low, square.high > square_limit.high);
    return count + (far | (Lanes)((vi16)value > (vi16)limit));
}

#endif
