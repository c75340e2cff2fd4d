/* `Floats` is one float in scalar C and on a GPU, and a vector of them in the SIMD sources, which
 * include kernels/simd.h first. So one text defines colour on every device. */
#ifndef WEFT_KERNELS_WARP_FLOATS_H
#define WEFT_KERNELS_WARP_FLOATS_H

#include "kernels/tiles/real.h"

enum { INVERSE_GUESS = 0x7ef311c7 };

#ifdef VECTOR_BYTES

typedef vf32 Floats;
typedef vi32 Integers;
typedef vu32 Unsigned;

#ifdef X86
#define FLOATS_BINARY(x86, neon, a, b) (Floats) X86(x86)(a, b)
#else
#define FLOATS_BINARY(x86, neon, a, b) (Floats) neon((float32x4_t)(a), (float32x4_t)(b))
#endif

INLINE Floats floats_of(float value) {
    return value - (Floats){0};
}

INLINE Floats floats_min(Floats a, Floats b) {
    return FLOATS_BINARY(min_ps, vminq_f32, a, b);
}

INLINE Floats floats_max(Floats a, Floats b) {
    return FLOATS_BINARY(max_ps, vmaxq_f32, a, b);
}

INLINE Floats to_floats(Integers value) {
    return __builtin_convertvector(value, Floats);
}

INLINE Integers to_integers(Floats value) {
    return __builtin_convertvector(value, Integers);
}

INLINE Integers integers_clamp(Integers value, i32 low, i32 high) {
    return min_i32(max_i32(value, (Integers){0} + low), (Integers){0} + high);
}

INLINE Floats guess_inverse(Floats value) {
    return (Floats)(INVERSE_GUESS - (Integers)value);
}

/* Whether a comparison holds in any lane. */
INLINE bool any_lane(Integers holds) {
#if VECTOR_BYTES == 64
    return _mm512_test_epi32_mask((__m512i)holds, (__m512i)holds);
#elif VECTOR_BYTES == 32
    return _mm256_movemask_ps((__m256)holds);
#else
    return vmaxvq_u32((uint32x4_t)holds);
#endif
}

#else

typedef float Floats;
typedef i32 Integers;
typedef u32 Unsigned;

#define floats_of(value) ((float)(value))
#define to_floats(value) ((float)(value))
#define to_integers(value) ((i32)(value))
#define integers_clamp iclamp
#define any_lane(holds) (holds)

/* No value is ever a NaN, so a GPU's single instructions give the same results. */
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
#define floats_min REAL_EXACT(fmin)
#define floats_max REAL_EXACT(fmax)
#else
#define floats_min real_min
#define floats_max real_max
#endif

INLINE float guess_inverse(float value) {
    RealBits guess = {value};
    guess.bits = INVERSE_GUESS - guess.bits;
    return guess.real;
}

#endif

INLINE Floats floats_clamp(Floats value, float low, float high) {
    return floats_min(floats_max(value, floats_of(low)), floats_of(high));
}

/* The value is positive. The result is good to about 1e-5. */
INLINE Floats floats_inverse(Floats value) {
    Floats y = guess_inverse(value);
    y *= 2.0f - value * y;
    return y * (2.0f - value * y);
}

#endif
