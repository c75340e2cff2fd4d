/* The operations that the stages are written in, on one 16-bit sample: their definition, for scalar
 * C and for a GPU's thread. lanes_vector.h has the same on many samples at once.
 *
 * The stages also use + - & | << >>, wherever the result stays within 0 to 65535. */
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

INLINE Lanes least(Lanes a, Lanes b) {
    return imin(a, b);
}

INLINE Lanes most(Lanes a, Lanes b) {
    return imax(a, b);
}

INLINE Lanes mean(Lanes a, Lanes b) {
    return (a + b + 1) >> 1;
}

INLINE Lanes gap(Lanes a, Lanes b) {
    return iabs(a - b);
}

/* The same for values under 32768. */
INLINE Lanes short_gap(Lanes a, Lanes b) {
    return iabs(a - b);
}

INLINE Lanes capped_sum(Lanes a, Lanes b) {
    return imin(a + b, 65535);
}

/* a times b / 65536. */
INLINE Lanes scaled(Lanes a, Lanes b) {
    return (i32)((u32)a * (u32)b >> 16);
}

/* These three move `base` by the difference, by half of it and by twice it, within range. */
INLINE Lanes moved(Lanes base, Lanes plus, Lanes minus) {
    return iclamp(base + plus - minus, 0, 65535);
}

INLINE Lanes moved_half(Lanes base, Lanes plus, Lanes minus) {
    return iclamp(base + (plus >> 1) - (minus >> 1), 0, 65535);
}

INLINE Lanes moved_twice(Lanes base, Lanes plus, Lanes minus) {
    return iclamp(base + 2 * (plus - minus), 0, 65535);
}

/* For a and b under 32768. */
INLINE Lanes if_greater(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
    return a > b ? then : otherwise;
}

/* part / whole in 256ths, for a part that is no greater. */
INLINE Lanes share(Lanes part, Lanes whole) {
    return (i32)(((u32)part << 8) / (u32)imax(whole, 1));
}

/* Of the distance between two points whose coordinates are under 32768. */
INLINE Squares squared_distance(Lanes a0, Lanes b0, Lanes a1, Lanes b1) {
    const u32 da = (u32)(a0 - a1), db = (u32)(b0 - b1);
    return da * da + db * db;
}

INLINE Squares squares_least(Squares a, Squares b) {
    return a < b ? a : b;
}

INLINE Squares squares_most(Squares a, Squares b) {
    return a > b ? a : b;
}

/* One less than `count` if either value is beyond its limit. */
INLINE Lanes drop_if_beyond(Lanes count, Lanes value, Lanes limit, Squares square,
                            Squares square_limit) {
    return count - ((value > limit) | (square > square_limit));
}

#endif
