/* Defines the operations in which the stages are written, on one 16-bit sample, for scalar C and
 * for a GPU thread. lanes_vector.h has the same operations on vectors.
 *
 * The stages also use + - & | << and >>, wherever the result stays within 0 to 65535. */
#ifndef WEFT_KERNELS_DEMOSAIC_LANES_SINGLE_H
#define WEFT_KERNELS_DEMOSAIC_LANES_SINGLE_H

#include "kernels/common.h"
#include "kernels/tiles/real.h"

#ifndef LOCAL
#define LOCAL
#endif

enum { LANE_COUNT = 1 };
typedef i32 Lanes;
typedef u32 Squares;

#ifdef HAVE_PTX
/* An NVIDIA GPU issues integer instructions at half the rate of float ones, so some operations use
 * floats. A sample's bits are those of a denormal float, in which sums are exact and products are
 * rounded to whole samples. The operands must be typed as floats, or ptxas converts the result. */
INLINE float as_denormal(Lanes value) {
    RealBits both;
    both.bits = value;
    return both.real;
}

INLINE Lanes as_sample(float value) {
    const RealBits both = {value};
    return both.bits;
}
#endif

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
#ifdef HAVE_PTX
    float result = as_denormal(a);
    asm("add.rn.f32 %0, %0, %1; mul.rp.f32 %0, %0, 0.5;" : "+f"(result) : "f"(as_denormal(b)));
    return as_sample(result);
#else
    return (a + b + 1) >> 1;
#endif
}

INLINE Lanes lanes_abs_diff(Lanes a, Lanes b) {
    return iabs(a - b);
}

/* Does the same for values under 32768, which is faster in vectors. */
INLINE Lanes lanes_abs_diff15(Lanes a, Lanes b) {
#ifdef HAVE_PTX
    float apart = as_denormal(a);
    asm("sub.rn.f32 %0, %0, %1; abs.f32 %0, %0;" : "+f"(apart) : "f"(as_denormal(b)));
    return as_sample(apart);
#else
    return iabs(a - b);
#endif
}

INLINE Lanes lanes_add_sat(Lanes a, Lanes b) {
    return imin(a + b, 65535);
}

/* Returns a * b / 65536. */
INLINE Lanes lanes_mul_high(Lanes a, Lanes b) {
    return (i32)((u32)a * (u32)b >> 16);
}

/* Adds value * weight / 65536 to `sum`. The product is rounded down before it gets its sign. */
INLINE Lanes add_weighted(Lanes sum, Lanes value, i32 weight) {
#ifdef HAVE_PTX
    const float factor = (float)weight * (1.0f / 65536);
    float result = as_denormal(sum);
    if (weight < 0)
        asm("fma.rp.f32 %0, %1, %2, %0;" : "+f"(result) : "f"(as_denormal(value)), "f"(factor));
    else
        asm("fma.rm.f32 %0, %1, %2, %0;" : "+f"(result) : "f"(as_denormal(value)), "f"(factor));
    return as_sample(result);
#else
    const Lanes product = lanes_mul_high(value, iabs(weight));
    return weight < 0 ? sum - product : sum + product;
#endif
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
#ifdef HAVE_PTX
    float result = as_denormal(count);
    asm("{ .reg .pred over; setp.gt.u32 over, %3, %4; setp.gt.or.f32 over, %1, %2, over;"
        "  @over sub.rn.f32 %0, %0, 0f00000001; }"
        : "+f"(result)
        : "f"(as_denormal(value)), "f"(as_denormal(limit)), "r"(square), "r"(square_limit));
    return as_sample(result);
#else
    return count - ((value > limit) | (square > square_limit));
#endif
}

#endif
