/* Elementary functions in single precision, made of +, - and * alone. Every device rounds those
 * alike, which OpenCL does not promise for division or square roots. Each errs by about 2e-7.
 * Nothing here branches, so that loops over these become vector code. */
#ifndef WEFT_KERNELS_TILES_REAL_H
#define WEFT_KERNELS_TILES_REAL_H

#include "kernels/common.h"

#define REAL_PI 3.14159265f
/* This keeps values away from 0 and from denormal numbers, which some devices flush. */
#define REAL_TINY 1e-30f

typedef union RealBits {
    float real;
    i32 bits;
} RealBits;

INLINE float real_min(float a, float b) {
    return a < b ? a : b;
}

INLINE float real_max(float a, float b) {
    return a > b ? a : b;
}

INLINE float real_clamp(float value, float low, float high) {
    return real_min(real_max(value, low), high);
}

/* Positive floats sort as their bits do. These three work on the bits, since gcc turns a choice
 * between a float and a constant into branches, and then makes no vector code. */
INLINE float real_abs(float value) {
    RealBits result = {value};
    result.bits &= 0x7fffffff;
    return result.real;
}

INLINE float real_at_least(float value, float positive_limit) {
    RealBits result = {value};
    const RealBits limit = {positive_limit};
    result.bits = imax(result.bits, limit.bits);
    return result.real;
}

INLINE float real_limit_size(float value, float positive_limit) {
    RealBits result = {value};
    const RealBits limit = {positive_limit};
    result.bits = imin(result.bits & 0x7fffffff, limit.bits) | (result.bits & ~0x7fffffff);
    return result.real;
}

#ifdef __OPENCL_VERSION__
#define REAL_EXACT(function) function
#elif defined(__CUDACC__)
#define REAL_EXACT(function) function##f
#else
#define REAL_EXACT(function) __builtin_##function##f
#endif

/* These two are exact on every device. The value must fit an integer. */
INLINE i32 real_floor(float value) {
    return (i32)REAL_EXACT(floor)(value);
}

INLINE i32 real_round(float value) {
    return (i32)REAL_EXACT(rint)(value);
}

/* A float's bits are nearly its logarithm, which gives a first guess for Newton's method. Values
 * below REAL_TINY count as that. */
INLINE float real_inverse(float value) {
    const float x = real_at_least(value, REAL_TINY);
    RealBits guess = {x};
    guess.bits = 0x7ef311c7 - guess.bits;
    float y = guess.real;
    y += y * (1 - x * y);
    y += y * (1 - x * y);
    return y + y * (1 - x * y);
}

INLINE float real_inverse_sqrt(float value) {
    const float x = real_at_least(value, REAL_TINY), halved = 0.5f * x;
    RealBits guess = {x};
    guess.bits = 0x5f3759df - (guess.bits >> 1);
    float y = guess.real;
    y += y * (0.5f - halved * y * y);
    y += y * (0.5f - halved * y * y);
    return y + y * (0.5f - halved * y * y);
}

INLINE float real_sqrt(float value) {
    return real_at_least(value, 0) * real_inverse_sqrt(value);
}

/* The value that lies a whole number of periods from `value`, and nearest to `middle`. */
INLINE float real_wrap(float value, float middle, float period, float inverse_period) {
    return value - period * (float)real_round((value - middle) * inverse_period);
}

typedef struct RealSinCos {
    float sine, cosine;
} RealSinCos;

/* Taylor's series, within an eighth of a turn of the nearest axis. */
INLINE RealSinCos real_sincos(float angle) {
    const float limited = real_limit_size(angle, 1e4f);
    const i32 quarters = real_round(limited * 0.636619772f);
    /* The first part of pi / 2 has so few bits that its product is exact. */
    const float x = limited - (float)quarters * 1.5703125f - (float)quarters * 4.83826795e-4f;
    const float q = x * x;
    const float sine =
        x + x * q * (-0.166666667f + q * (8.33333333e-3f + q * (-1.98412698e-4f + q * 2.7557e-6f)));
    const float cosine =
        1 + q * (-0.5f + q * (4.16666667e-2f + q * (-1.38888889e-3f + q * 2.4801587e-5f)));
    const float first = quarters & 1 ? cosine : sine, second = quarters & 1 ? sine : cosine;
    const RealSinCos both = {quarters & 2 ? -first : first, (quarters + 1) & 2 ? -second : second};
    return both;
}

/* Taylor's series, within a sixteenth of a turn of the nearest axis or diagonal. */
INLINE float real_atan2(float y, float x) {
    const float across = real_abs(x), up = real_abs(y);
    const float low = real_min(across, up), high = real_max(across, up);
    const float diagonal = low > 0.414213562f * high ? 1.0f : 0.0f;
    const float t = (low - diagonal * high) * real_inverse(high + diagonal * low), q = t * t;
    const float tail = 0.111111111f + q * (-9.0909091e-2f + q * (7.6923e-2f - q * 6.6667e-2f));
    float angle = t + t * q * (-0.333333333f + q * (0.2f + q * (-0.142857143f + q * tail)));
    angle += diagonal * (REAL_PI * 0.25f);
    angle = up > across ? REAL_PI * 0.5f - angle : angle;
    angle = x < 0 ? REAL_PI - angle : angle;
    return y < 0 ? -angle : angle;
}

#endif
