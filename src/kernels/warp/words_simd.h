/* Video is nearly always 4:2:0, and is warped with two taps. Its tiles stay in 16-bit words from
 * the warp to the store, so a vector holds twice as many samples. */
#ifndef WEFT_KERNELS_WARP_WORDS_SIMD_H
#define WEFT_KERNELS_WARP_WORDS_SIMD_H

#include "kernels/simd.h"
#include "kernels/tiles/args.h"

/* A run is a few tiles side by side, which are stored together so as to fill whole cache lines. Its
 * rows of luma are followed by rows in which the chroma components alternate. The padding spreads a
 * tile over the cache's sets. */
enum { RUN_TILES = 4, RUN_PITCH = (RUN_TILES + 1) * TILE, RUN_CHROMA = TILE * RUN_PITCH };

typedef struct RunWords {
    _Alignas(64) u16 words[RUN_CHROMA * 3 / 2];
} RunWords;

#ifdef X86
#define VECTOR_REGISTER "v"
#else
#define VECTOR_REGISTER "w"
#endif

/* These are 16 bytes at every level. */
typedef u8 SliceBytes __attribute__((vector_size(16)));
typedef u16 SliceWords __attribute__((vector_size(16)));
typedef u32 SliceLanes __attribute__((vector_size(16)));
typedef u64 SliceHalves __attribute__((vector_size(16)));

/* Loads eight bytes from each address. */
INLINE SliceLanes load_halves(const u8 *first, const u8 *second) {
#ifdef X86
    return (SliceLanes)_mm_loadh_pi((__m128)_mm_loadl_epi64((const __m128i *)first),
                                    (const __m64 *)second);
#else
    return (SliceLanes)vcombine_u8(vld1_u8(first), vld1_u8(second));
#endif
}

INLINE u32 word_at(const u8 *at) {
    u32 word;
    memcpy(&word, at, sizeof word);
    return word;
}

INLINE vi32 load_i32(const i32 *from) {
    return (vi32)vload(from);
}

INLINE vu16 repeat_high_words(vu32 lanes) {
#ifdef X86
    const vu32 picks = (lane_numbers() & 3) * 0x04040404 + 0x03020302;
    return (vu16)pick_in_slices((vu8)lanes, (vu8)picks);
#else
    return (vu16)(lanes >> 16 | (lanes & 0xffff0000u));
#endif
}

/* Takes each lane's low word from `low`, and its high word from `high`. */
INLINE vu16 blend_words(vu32 low, vu32 high) {
#if VECTOR_BYTES == 64
    return (vu16)_mm512_mask_blend_epi16(0xaaaaaaaa, (__m512i)low, (__m512i)high);
#elif VECTOR_BYTES == 32
    return (vu16)_mm256_blend_epi16((__m256i)low, (__m256i)high, 0xaa);
#else
    return (vu16)((low & 0xffff) | (high & 0xffff0000u));
#endif
}

/* These two alternate the low words, or the high words, of two vectors' lanes. */
INLINE vu16 zip_low_words(vu32 even, vu32 odd) {
    return blend_words(even, odd << 16);
}

INLINE vu16 zip_high_words(vu32 even, vu32 odd) {
    return blend_words(even >> 16, odd);
}

/* Alternates the lanes of two vectors, and narrows them with saturation. */
INLINE vu16 zip_narrowed(vi32 even, vi32 odd) {
#ifdef X86
    static const u32 picks[16] = {0x09080100, 0x0b0a0302, 0x0d0c0504, 0x0f0e0706,
                                  0x09080100, 0x0b0a0302, 0x0d0c0504, 0x0f0e0706,
                                  0x09080100, 0x0b0a0302, 0x0d0c0504, 0x0f0e0706,
                                  0x09080100, 0x0b0a0302, 0x0d0c0504, 0x0f0e0706};
    return (vu16)X86(shuffle_epi8)(X86(packus_epi32)((NativeVector)even, (NativeVector)odd),
                                   (NativeVector)vload(picks));
#else
    return (vu16)vzip1q_u16((uint16x8_t)narrow_u16(even, even), (uint16x8_t)narrow_u16(odd, odd));
#endif
}

VECTOR_BINARY(add_saturated_u16, vu16, adds_epu16, vqaddq_u16, uint16x8_t)
VECTOR_BINARY(subtract_saturated_u16, vu16, subs_epu16, vqsubq_u16, uint16x8_t)
/* Returns (a * b + 2^14) >> 15. The two must not both be -2^15. */
VECTOR_BINARY(multiply_rounded_i16, vi16, mulhrs_epi16, vqrdmulhq_s16, int16x8_t)

#endif
