/* Computes sobel_magnitude for a vector of gradients within +-1020. */
#ifndef WEFT_KERNELS_EDGES_SIMD_MAGNITUDE_H
#define WEFT_KERNELS_EDGES_SIMD_MAGNITUDE_H

#include "kernels/simd.h"

#ifdef X86

/* Rounds an approximate square root, whose error is under 0.1 up to 256, so the result is the true
 * root's floor or one more. Zero gives NaN and so the lowest integer, which the caller's packing
 * turns into 0. */
INLINE NativeVector nearest_root(NativeVector square) {
    const vf32 value = (vf32)X86(cvtepi32_ps)(square);
#if VECTOR_BYTES == 64
    return _mm512_cvtps_epi32(value * _mm512_rsqrt14_ps(value));
#else
    return _mm256_cvtps_epi32(value * _mm256_rsqrt_ps(value));
#endif
}

INLINE vu16 magnitude_vector(vi16 gx, vi16 gy) {
    const NativeVector low = X86(unpacklo_epi16)((NativeVector)gx, (NativeVector)gy);
    const NativeVector high = X86(unpackhi_epi16)((NativeVector)gx, (NativeVector)gy);
    const NativeVector squares[2] = {X86(madd_epi16)(low, low), X86(madd_epi16)(high, high)};
    const vu16 square = (vu16)X86(packus_epi32)(squares[0], squares[1]);
    const vu16 root =
        min_u16((vu16)X86(packus_epi32)(nearest_root(squares[0]), nearest_root(squares[1])),
                (vu16){0} + 255);
    return root + (vu16)(root * root > square);
}

#else

/* The square root is correctly rounded here, and for no value below 2^16 does it round up to an
 * integer. */
INLINE uint16x4_t floor_root(int16x4_t gx, int16x4_t gy) {
    const float32x4_t square = vcvtq_f32_s32(vmlal_s16(vmull_s16(gx, gx), gy, gy));
    return vmovn_u32(vcvtq_u32_f32(vsqrtq_f32(square)));
}

INLINE vu16 magnitude_vector(vi16 gx, vi16 gy) {
    const int16x8_t x = (int16x8_t)gx, y = (int16x8_t)gy;
    const uint16x8_t roots = vcombine_u16(floor_root(vget_low_s16(x), vget_low_s16(y)),
                                          floor_root(vget_high_s16(x), vget_high_s16(y)));
    return min_u16((vu16)roots, (vu16){0} + 255);
}

#endif

#endif
