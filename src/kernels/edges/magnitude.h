/* The exact Sobel magnitude, for C, CUDA and OpenCL. */
#ifndef WEFT_KERNELS_EDGES_MAGNITUDE_H
#define WEFT_KERNELS_EDGES_MAGNITUDE_H

#include "kernels/common.h"

/* The result is within 4 units in the last place, which is all that OpenCL promises. */
INLINE float approximate_sqrt(float square) {
#if defined(__CUDACC__) || defined(HAVE_PTX)
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(square));
    return square;
#elif defined(__OPENCL_VERSION__)
    return sqrt(square);
#else
    return __builtin_sqrtf(square);
#endif
}

/* Returns min(255, floor(sqrt(gx^2 + gy^2))), for gx and gy within +-32767.
 *
 * Up to 255^2, the square root of an integer plus a half is at least 1/1024 away from every
 * integer. That is 64 units in the last place, so an approximate root has the same floor. */
INLINE i32 sobel_magnitude(i32 gx, i32 gy) {
    return (i32)approximate_sqrt((float)imin(gx * gx + gy * gy, 255 * 255) + 0.5f);
}

#endif
