/* A cell's four words as one vector, the same size at every SIMD level. */
#ifndef WEFT_KERNELS_BANDS_QUAD_H
#define WEFT_KERNELS_BANDS_QUAD_H

#include "kernels/simd.h"

typedef i32 Quad __attribute__((vector_size(16)));

INLINE Quad quad_load(const i16 *from) {
#ifdef X86
    return (Quad)_mm_cvtepi16_epi32(_mm_loadl_epi64((const __m128i *)from));
#else
    return (Quad)vmovl_s16(vld1_s16(from));
#endif
}

/* Returns the weighted sum of two neighbouring cells. Their weights are the low and the high
 * word. */
INLINE Quad quad_mix(const i16 *cells, i32 weights) {
#ifdef X86
    const __m128i both = _mm_loadu_si128((const __m128i *)cells);
    return (Quad)_mm_madd_epi16(_mm_unpacklo_epi16(both, _mm_unpackhi_epi64(both, both)),
                                _mm_set1_epi32(weights));
#else
    return (Quad)vmlal_n_s16(vmull_n_s16(vld1_s16(cells), (i16)weights), vld1_s16(cells + 4),
                             (i16)(weights >> 16));
#endif
}

/* Values outside 16 bits saturate. */
INLINE void quad_store(i16 *to, Quad quad) {
#ifdef X86
    _mm_storel_epi64((__m128i *)to, _mm_packs_epi32((__m128i)quad, (__m128i)quad));
#else
    vst1_s16(to, vqmovn_s32((int32x4_t)quad));
#endif
}

INLINE Quad quad_limit(Quad quad) {
    i16 words[4];
    quad_store(words, quad);
    return quad_load(words);
}

/* Rounds towards zero. Doubles are exact enough for any 32-bit quotient. */
INLINE Quad quad_divide(Quad quad, i32 divisor) {
    typedef double Doubles __attribute__((vector_size(32)));
    return __builtin_convertvector(__builtin_convertvector(quad, Doubles) / (double)divisor, Quad);
}

#endif
