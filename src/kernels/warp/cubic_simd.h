/* The cubic warp of pixels that are three or four bytes, as photos are. One load fetches a row's
 * four taps with all their colours, so each 16-byte slice of a vector works on one pixel.
 */
#ifndef WEFT_KERNELS_WARP_CUBIC_SIMD_H
#define WEFT_KERNELS_WARP_CUBIC_SIMD_H

#include "kernels/warp/tile_simd.h"

/* Each slice comes from the offset of the first of its four lanes. */
INLINE vu8 load_at_offsets(const u8 *base, const u32 *offsets) {
#if VECTOR_BYTES == 16
    return vload(base + offsets[0]);
#else
#define TWO_LOADS(first)                                                                           \
    _mm256_loadu2_m128i((const __m128i *)(base + offsets[(first) + 4]),                            \
                        (const __m128i *)(base + offsets[first]))
#if VECTOR_BYTES == 32
    return (vu8)TWO_LOADS(0);
#else
    return (vu8)_mm512_inserti64x4(_mm512_castsi256_si512(TWO_LOADS(0)), TWO_LOADS(8), 1);
#endif
#endif
}

/* Fills each slice with one of its four lanes. */
INLINE vu32 repeat_lane(vu32 lanes, i32 lane) {
    return (vu32)pick_in_slices((vu8)lanes,
                                (vu8)((vu32){0} + (0x03020100u + 0x04040404u * (u32)lane)));
}

/* Turns four vectors of pixels into three of colours, within each slice. */
INLINE void transpose_colors(const vu32 pixels[4], vu32 colors[3]) {
#ifdef X86
#define ZIP(half, bits, a, b)                                                                      \
    (vu32) X86(unpack##half##_epi##bits)((NativeVector)(a), (NativeVector)(b))
#else
#define ZIP(half, bits, a, b) (vu32) ZIP_##half##bits(a, b)
#define ZIP_lo32(a, b) vzip1q_u32((uint32x4_t)(a), (uint32x4_t)(b))
#define ZIP_hi32(a, b) vzip2q_u32((uint32x4_t)(a), (uint32x4_t)(b))
#define ZIP_lo64(a, b) vzip1q_u64((uint64x2_t)(a), (uint64x2_t)(b))
#define ZIP_hi64(a, b) vzip2q_u64((uint64x2_t)(a), (uint64x2_t)(b))
#endif
    const vu32 low[2] = {ZIP(lo, 32, pixels[0], pixels[1]), ZIP(lo, 32, pixels[2], pixels[3])};
    colors[0] = ZIP(lo, 64, low[0], low[1]);
    colors[1] = ZIP(hi, 64, low[0], low[1]);
    colors[2] = ZIP(lo, 64, ZIP(hi, 32, pixels[0], pixels[1]), ZIP(hi, 32, pixels[2], pixels[3]));
}

/* The picks that give each colour's first two taps as a pair of words. `shifts` are the colours'
 * places in a pixel, in bits. */
INLINE vu32 first_tap_picks(const i32 shifts[3], i32 step) {
    vu32 picks;
    for (i32 lane = 0; lane < LANES32; lane++)
        picks[lane] = 0x80008000u + (u32)(shifts[lane % 4 % 3] / 8 * 0x10001 + (step << 16));
    return picks;
}

/* Gives the weighted sums of a vector of pixels, for each colour. It reads 16 bytes at each row's
 * first tap, which WORD_OVERHANG allows. */
INLINE void sum_cubic_taps(const u8 *base, i32 step, i32 stride, vu32 picks, const u32 *offsets,
                           const vu32 across[4], const vu32 down[4], vu32 sums[3]) {
    const vu32 later_picks = picks + (u32)(2 * step * 0x10001);
    const vu32 pairs[2] = {(across[0] & 0xffff) | across[1] << 16,
                           (across[2] & 0xffff) | across[3] << 16};
    vu32 pixels[4];
    FULL_UNROLL
    for (i32 pixel = 0; pixel < 4; pixel++) {
        const vi16 first = (vi16)repeat_lane(pairs[0], pixel);
        const vi16 second = (vi16)repeat_lane(pairs[1], pixel);
        pixels[pixel] = (vu32){0};
        FULL_UNROLL
        for (i32 row = 0; row < 4; row++) {
            const vu8 bytes = load_at_offsets(base + (i64)row * stride, offsets + pixel);
            const vi32 along = dot_pairs_i16((vi16)pick_in_slices(bytes, (vu8)picks), first) +
                               dot_pairs_i16((vi16)pick_in_slices(bytes, (vu8)later_picks), second);
            pixels[pixel] += (vu32)((along + 2) >> 2) * repeat_lane(down[row], pixel);
        }
    }
    transpose_colors(pixels, sums);
}

#endif
