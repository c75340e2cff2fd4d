/* Defines the operations in which the stages are written, on one 16-bit sample, for scalar C and
 * for a GPU thread. lanes_vector.h has the same operations on vectors.
 *
 * The stages also use + - & | << and >>, wherever the result stays within 0 to 65535. */
#ifndef WEFT_KERNELS_DEMOSAIC_LANES_SINGLE_H
#define WEFT_KERNELS_DEMOSAIC_LANES_SINGLE_H

#include "kernels/common.h"

#ifndef LOCAL
#define LOCAL
#endif

enum { LANE_COUNT = 1 };
typedef i32 Lanes;
typedef u32 Squares;

INLINE Lanes lanes_load(LOCAL const u16 *from) {
    return *from;
}

INLINE void lanes_store(LOCAL u16 *to, Lanes value) {
    *to = (u16)value;
}

INLINE Lanes lanes_of(i32 value) {
    return value;
}

INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return imin(a, b);
}

INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return imax(a, b);
}

INLINE Lanes mean(Lanes a, Lanes b) {
    return (a + b + 1) >> 1;
}

INLINE Lanes lanes_abs_diff(Lanes a, Lanes b) {
    return iabs(a - b);
}

/* Does the same for values under 32768, which is faster in vectors. */
INLINE Lanes lanes_abs_diff15(Lanes a, Lanes b) {
    return iabs(a - b);
}

INLINE Lanes lanes_add_sat(Lanes a, Lanes b) {
    return imin(a + b, 65535);
}

/* Returns a * b / 65536. */
INLINE Lanes lanes_mul_high(Lanes a, Lanes b) {
    return (i32)((u32)a * (u32)b >> 16);
}

/* These three add to `base` the difference, half of it and twice it, with saturation. */
INLINE Lanes add_difference(Lanes base, Lanes plus, Lanes minus) {
    return iclamp(base + plus - minus, 0, 65535);
}

INLINE Lanes add_half_difference(Lanes base, Lanes plus, Lanes minus) {
    return iclamp(base + (plus >> 1) - (minus >> 1), 0, 65535);
}

INLINE Lanes add_double_difference(Lanes base, Lanes plus, Lanes minus) {
    return iclamp(base + 2 * (plus - minus), 0, 65535);
}

/* Both a and b must be under 32768. */
INLINE Lanes if_greater(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
    return a > b ? then : otherwise;
}

/* Returns part / whole in 256ths. The part must not exceed the whole. */
INLINE Lanes ratio256(Lanes part, Lanes whole) {
    return (i32)(((u32)part << 8) / (u32)imax(whole, 1));
}

/* Returns the squared distance between two points, whose coordinates must be under 32768. */
INLINE Squares squared_distance(Lanes a0, Lanes b0, Lanes a1, Lanes b1) {
    const u32 da = (u32)(a0 - a1), db = (u32)(b0 - b1);
    return da * da + db * db;
}

INLINE Squares squares_min(Squares a, Squares b) {
    return a < b ? a : b;
}

INLINE Squares squares_max(Squares a, Squares b) {
    return a > b ? a : b;
}

/* Decrements `count` if either value is over its limit. */
INLINE Lanes decrement_if_over(Lanes count, Lanes value, Lanes limit, Squares square,
                               Squares square_limit) {
    return count - ((value > limit) | (square > square_limit));
}

#endif
