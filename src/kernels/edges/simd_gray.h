/* Converts to grey a vector at a time. Nothing past the last pixel is read. */
#ifndef WEFT_KERNELS_EDGES_SIMD_GRAY_H
#define WEFT_KERNELS_EDGES_SIMD_GRAY_H

#include "kernels/edges/gray.h"
#include "kernels/simd.h"

INLINE vu8 top_bytes(const u8 *words, int shift) {
    return narrow_u8((vi16)((vu16)vload(words) >> shift & 255),
                     (vi16)((vu16)vload(words + LANES8) >> shift & 255));
}

#ifdef X86

/* The weights do not fit in bytes, but their factors do. */
enum { RED_PART = 36, RED_GREEN_PART = 11, RED_FACTOR = 272 };
enum { BLUE_PART = 3, BLUE_GREEN_PART = 13, BLUE_FACTOR = 1249 };
_Static_assert(RED_PART *RED_FACTOR == GRAY_RED && BLUE_PART * BLUE_FACTOR == GRAY_BLUE &&
                   RED_GREEN_PART * RED_FACTOR + BLUE_GREEN_PART * BLUE_FACTOR == GRAY_GREEN,
               "the parts make up the weights");

/* Loads LANES32 pixels, with four at the start of each 16 bytes. */
INLINE NativeVector load_quads(const u8 *from, int bytes) {
    if (bytes == 4)
        return (NativeVector)vload(from);
#if VECTOR_BYTES == 64
    const __m512i spread = _mm512_setr_epi32(0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0);
    return _mm512_permutexvar_epi32(spread, _mm512_maskz_loadu_epi32(0xfff, from));
#else
    return _mm256_permutevar8x32_epi32(
        _mm256_loadu2_m128i((const __m128i *)(from + 8), (const __m128i *)from),
        _mm256_setr_epi32(0, 1, 2, 0, 5, 6, 7, 0));
#endif
}

INLINE vu8 gray_of_rgb(const u8 *from, int bytes, bool blue_first) {
    vu32 order; /* It shuffles each pixel to red, green, blue, green. */
    for (int lane = 0; lane < LANES32; lane++)
        order[lane] = (u32)(lane % 4 * bytes) * 0x01010101;
    order += blue_first ? 0x01000102 : 0x01020100;
    const vi32 parts =
        (vi32){0} + (RED_PART | RED_GREEN_PART << 8 | BLUE_PART << 16 | BLUE_GREEN_PART << 24);
    const vi32 factors = (vi32){0} + (RED_FACTOR | BLUE_FACTOR << 16);
    NativeVector quarters[4];
    for (int index = 0; index < 4; index++) {
        const NativeVector pixels = load_quads(from + index * LANES32 * bytes, bytes);
        const vu8 ordered = (vu8)X86(shuffle_epi8)(pixels, (NativeVector)order);
        const vi32 sums = dot_pairs_i16(dot_pairs_u8(ordered, (vi8)parts), (vi16)factors);
        quarters[index] = (NativeVector)(sums >> GRAY_SHIFT);
    }
    const NativeVector packed = X86(packus_epi16)(X86(packus_epi32)(quarters[0], quarters[1]),
                                                  X86(packus_epi32)(quarters[2], quarters[3]));
#if VECTOR_BYTES == 64
    return (vu8)_mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), packed);
#else
    return (vu8)_mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
#endif
}

#else

/* This multiplies by the weights' low bytes and then by their high bytes, so that neither sum
 * exceeds 16 bits. */
INLINE uint8x8_t gray_of_eight(uint8x8_t red, uint8x8_t green, uint8x8_t blue) {
    uint16x8_t sum = vmull_u8(red, vdup_n_u8(GRAY_RED & 255));
    sum = vmlal_u8(sum, green, vdup_n_u8(GRAY_GREEN & 255));
    sum = vshrq_n_u16(vmlal_u8(sum, blue, vdup_n_u8(GRAY_BLUE & 255)), 8);
    sum = vmlal_u8(sum, red, vdup_n_u8(GRAY_RED >> 8));
    sum = vmlal_u8(sum, green, vdup_n_u8(GRAY_GREEN >> 8));
    return vshrn_n_u16(vmlal_u8(sum, blue, vdup_n_u8(GRAY_BLUE >> 8)), GRAY_SHIFT - 8);
}

INLINE vu8 gray_of_channels(uint8x16_t first, uint8x16_t green, uint8x16_t last, bool blue_first) {
    const uint8x16_t red = blue_first ? last : first, blue = blue_first ? first : last;
    return (vu8)vcombine_u8(
        gray_of_eight(vget_low_u8(red), vget_low_u8(green), vget_low_u8(blue)),
        gray_of_eight(vget_high_u8(red), vget_high_u8(green), vget_high_u8(blue)));
}

INLINE vu8 gray_of_rgb(const u8 *from, int bytes, bool blue_first) {
    if (bytes == 3) {
        const uint8x16x3_t rgb = vld3q_u8(from);
        return gray_of_channels(rgb.val[0], rgb.val[1], rgb.val[2], blue_first);
    }
    const uint8x16x4_t rgba = vld4q_u8(from);
    return gray_of_channels(rgba.val[0], rgba.val[1], rgba.val[2], blue_first);
}

#endif

INLINE vu32 rgb210_levels(vi32 words) {
    vi32 levels = {0};
    for (int channel = 0; channel < 3; channel++) {
        const vi32 value = (vi32)((vu32)words << (22 - 10 * channel)) >> 22;
        levels |= min_i32(max_i32(value, (vi32){0}), (vi32){0} + 255) << 8 * channel;
    }
    return (vu32)levels;
}

/* Converts LANES8 pixels. Deeper samples are first truncated to 8 bits. */
INLINE vu8 gray_vector(const u8 *from, int pixel, int shift, bool blue_first) {
    if (pixel == PIXEL_LUMA8)
        return vload(from);
    if (pixel == PIXEL_LUMA16)
        return top_bytes(from, shift);
    if (pixel == PIXEL_RGB24 || pixel == PIXEL_RGBA)
        return gray_of_rgb(from, pixel_bytes(pixel), blue_first);
    const int channels = pixel == PIXEL_RGB48 ? 3 : 4;
    vu8 cut[4];
    for (int index = 0; index < channels; index++)
        cut[index] = pixel == PIXEL_RGB210 ? (vu8)rgb210_levels((vi32)vload(from + index * LANES8))
                                           : top_bytes(from + 2 * index * LANES8, 8);
    return gray_of_rgb((const u8 *)cut, channels, blue_first);
}

#endif
