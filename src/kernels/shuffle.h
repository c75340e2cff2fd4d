/* Vector permutations, and widening and narrowing loads and stores.
 *
 * A slice is 128 bits of a vector, within which every instruction set can shuffle bytes. Intel
 * calls that a lane, but here a lane is one element of a vector. */
#ifndef WEFT_KERNELS_SHUFFLE_H
#define WEFT_KERNELS_SHUFFLE_H

#include "kernels/simd.h"

enum { SLICE_BYTES = 16, SLICES = VECTOR_BYTES / SLICE_BYTES, PICK_ZERO = 0x80 };

#define choose(mask, yes, no) (((yes) & (vu32)(mask)) | ((no) & ~(vu32)(mask)))

INLINE bool any_bit(vu8 vector) {
#if VECTOR_BYTES == 64
    return _mm512_test_epi32_mask((__m512i)vector, (__m512i)vector);
#elif VECTOR_BYTES == 32
    return !_mm256_testz_si256((__m256i)vector, (__m256i)vector);
#else
    return vmaxvq_u32((uint32x4_t)vector);
#endif
}

/* Permutes 32-bit words: each lane takes the word at its index, modulo LANES32. */
INLINE vu32 pick_words(vu32 words, vu32 index) {
#if VECTOR_BYTES == 64
    return (vu32)_mm512_permutexvar_epi32((__m512i)index, (__m512i)words);
#elif VECTOR_BYTES == 32
    return (vu32)_mm256_permutevar8x32_epi32((__m256i)words, (__m256i)index);
#else
    return (vu32)vqtbl1q_u8((uint8x16_t)words, (uint8x16_t)((index & 3) * 0x04040404 + 0x03020100));
#endif
}

/* Does the same from the concatenation of two vectors. */
INLINE vu32 pick_words_of_two(vu32 first, vu32 second, vu32 index) {
#if VECTOR_BYTES == 64
    return (vu32)_mm512_permutex2var_epi32((__m512i)first, (__m512i)index, (__m512i)second);
#else
    return choose((index & LANES32) == 0, pick_words(first, index), pick_words(second, index));
#endif
}

/* Does narrow_u8 within each slice. */
INLINE vu8 narrow_in_slices(vu16 first, vu16 second) {
#ifdef X86
    return (vu8)X86(packus_epi16)((NativeVector)first, (NativeVector)second);
#else
    return narrow_u8((vi16)first, (vi16)second);
#endif
}

/* Loads slice i from the 16 bytes at from + i * step. It reads no more than VECTOR_BYTES. */
INLINE vu8 load_slices(const u8 *from, int step) {
    if (step == SLICE_BYTES || SLICES == 1)
        return vload(from);
#if VECTOR_BYTES == 64
    const vu32 lane = lane_numbers();
    if (step % 4 == 0)
        return (vu8)pick_words((vu32)vload(from), lane / 4 * (u32)(step / 4) + lane % 4);
    __m512i all = _mm512_castsi128_si512(_mm_loadu_si128((const __m128i *)from));
    all = _mm512_inserti32x4(all, _mm_loadu_si128((const __m128i *)(from += step)), 1);
    all = _mm512_inserti32x4(all, _mm_loadu_si128((const __m128i *)(from += step)), 2);
    return (vu8)_mm512_inserti32x4(all, _mm_loadu_si128((const __m128i *)(from + step)), 3);
#elif VECTOR_BYTES == 32
    return (vu8)_mm256_loadu2_m128i((const __m128i *)(from + step), (const __m128i *)from);
#else
    return vload(from);
#endif
}

INLINE vu8 repeat_slice(const u8 slice[SLICE_BYTES]) {
#if VECTOR_BYTES == 64
    return (vu8)_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)slice));
#elif VECTOR_BYTES == 32
    return (vu8)_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)slice));
#else
    return vload(slice);
#endif
}

/* Stores the first 12 bytes of each slice, one after another. */
INLINE void store_three_quarters(u8 *to, vu8 bytes) {
    const vu32 lane = lane_numbers();
    const vu32 tight = pick_words((vu32)bytes, lane + lane / 3);
#if VECTOR_BYTES == 64
    _mm256_storeu_si256((__m256i *)to, _mm512_castsi512_si256((__m512i)tight));
    _mm_storeu_si128((__m128i *)(to + 32), _mm512_extracti32x4_epi32((__m512i)tight, 2));
#elif VECTOR_BYTES == 32
    _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128((__m256i)tight));
    _mm_storel_epi64((__m128i *)(to + 16), _mm256_extracti128_si256((__m256i)tight, 1));
#else
    memcpy(to, &tight, 12);
#endif
}

/* Stores pixels of four samples without their fourth. */
INLINE void store_three_of_four(u8 *to, vu8 pixels, int sample_bytes) {
    static const u8 kept[2][SLICE_BYTES] = {{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14},
                                            {0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13}};
    store_three_quarters(to, pick_in_slices(pixels, repeat_slice(kept[sample_bytes - 1])));
}

/* LANES32 units (pixels or samples) of 1, 2, 3, 4, 6 or 8 bytes, one in each lane. `high` holds
 * each unit's bytes after the fourth. */
typedef struct Units {
    vu32 low, high;
} Units;

/* It does not support units of 3 or 6 bytes. */
INLINE Units load_units(const u8 *from, int bytes) {
    if (bytes == 2)
        return (Units){.low = load_widen_u16((const u16 *)from)};
    if (bytes == 4)
        return (Units){.low = (vu32)vload(from)};
    if (bytes == 8) {
        const vu32 first = (vu32)vload(from), second = (vu32)vload(from + VECTOR_BYTES);
        return (Units){pick_words_of_two(first, second, lane_numbers() * 2),
                       pick_words_of_two(first, second, lane_numbers() * 2 + 1)};
    }
#if VECTOR_BYTES == 64
    return (Units){.low = (vu32)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)from))};
#elif VECTOR_BYTES == 32
    return (Units){.low = (vu32)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from))};
#else
    u32 word;
    memcpy(&word, from, sizeof word);
    return (Units){.low = (vu32)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(word))))};
#endif
}

/* Stores each lane as 1 or 2 bytes, in which its value must fit. */
INLINE void store_narrowed(u8 *to, vu32 values, int bytes) {
#if VECTOR_BYTES == 64
    if (bytes == 1)
        _mm_storeu_si128((__m128i *)to, _mm512_cvtepi32_epi8((__m512i)values));
    else
        _mm256_storeu_si256((__m256i *)to, _mm512_cvtepi32_epi16((__m512i)values));
#else
    const vu16 words = narrow_u16((vi32)values, (vi32)values);
    const vu8 narrowest = bytes == 1 ? narrow_in_slices(words, words) : (vu8)words;
    memcpy(to, &narrowest, (size_t)bytes * LANES32);
#endif
}

INLINE void store_units(u8 *to, Units units, int bytes) {
    if (bytes <= 2) {
        store_narrowed(to, units.low, bytes);
    } else if (bytes == 3) {
        store_three_of_four(to, (vu8)units.low, 1);
    } else if (bytes == 4) {
        vstore(to, units.low);
    } else {
        const vu32 zip = lane_numbers() / 2 + lane_numbers() % 2 * LANES32;
        for (u32 part = 0; part < 2; part++, to += bytes * LANES32 / 2) {
            const vu32 pixels = pick_words_of_two(units.low, units.high, zip + part * LANES32 / 2);
            if (bytes == 6)
                store_three_of_four(to, (vu8)pixels, 2);
            else
                vstore(to, pixels);
        }
    }
}

/* Stores the first `count` units, or all of them if it is LANES32 or more. */
INLINE void store_some_units(u8 *to, Units units, int bytes, int count) {
    if (count >= LANES32) {
        store_units(to, units, bytes);
    } else if (count > 0) {
        u8 all[2 * VECTOR_BYTES];
        store_units(all, units, bytes);
        memcpy(to, all, (size_t)count * (size_t)bytes);
    }
}

#endif
