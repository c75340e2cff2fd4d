/* Rounding a run of 4:2:0 words to the target's depth and writing it in the target's layout. */
#include "kernels/warp/tile_simd.h"

enum { ALL_WORDS = -1 };

/* Takes a vector of the words in a row: all, or those of one side of the alternating chroma. */
INLINE vu16 take_words(const u16 *row, i32 side, i32 first) {
    if (side == ALL_WORDS)
        return (vu16)vload(row + first);
    const vu32 low = (vu32)vload(row + 2 * first), high = (vu32)vload(row + 2 * first + LANES16);
    return side ? narrow_u16((vi32)(low >> 16), (vi32)(high >> 16))
                : narrow_u16((vi32)(low & 0xffff), (vi32)(high & 0xffff));
}

INLINE vu16 round_words(vu16 words, i32 depth) {
    return add_saturated_u16(words, (vu16){0} + (u16)(1 << (16 - depth) >> 1)) >> (16 - depth);
}

/* The vector that starts `at` bytes into the target's row. */
INLINE vu8 codes_at(i32 depth, i32 value_shift, const u16 *row, i32 side, i32 at) {
    if (depth > 8)
        return (vu8)(round_words(take_words(row, side, at / 2), depth) << value_shift);
    return narrow_u8((vi16)round_words(take_words(row, side, at), 8),
                     (vi16)round_words(take_words(row, side, at + LANES16), 8));
}

INLINE void store_rows(i32 depth, i32 value_shift, const u16 *words, i32 side, i32 rows, i32 bytes,
                       u8 *to, i64 stride, bool streams) {
    const i32 whole = bytes & -VECTOR_BYTES;
    streams &= ((size_t)to | (size_t)bytes) % LINE_BYTES == 0;
    for (const u16 *row = words; row < words + rows * RUN_PITCH; row += RUN_PITCH, to += stride) {
        for (i32 at = 0; at < whole; at += VECTOR_BYTES) {
            const vu8 codes = codes_at(depth, value_shift, row, side, at);
            if (streams)
                store_streaming(to + at, codes);
            else
                vstore(to + at, codes);
        }
        if (whole < bytes) {
            const vu8 codes = codes_at(depth, value_shift, row, side, whole);
            memcpy(to + whole, &codes, (size_t)(bytes - whole));
        }
    }
}

INLINE void store_planes(const ComposeArgs *args, i32 depth, u8 *const planes[3], const Box pixels,
                         const u16 *words, bool streams) {
    const i32 rows = (pixels.height + 1) / 2, columns = (pixels.width + 1) / 2;
#define STORE(component, from, side, shift, rows, columns)                                         \
    store_rows(depth, args->value_shift, from, side, rows, (columns)*args->steps[component],       \
               planes[component] + (i64)(pixels.y >> (shift)) * args->strides[component] +         \
                   (pixels.x >> (shift)) * args->steps[component],                                 \
               args->strides[component], streams)
    STORE(0, words, ALL_WORDS, 0, pixels.height, pixels.width);
    if (args->steps[1] > args->steps[0]) {
        STORE(1, words + RUN_CHROMA, ALL_WORDS, 1, rows, columns);
    } else {
        STORE(1, words + RUN_CHROMA, 0, 1, rows, columns);
        STORE(2, words + RUN_CHROMA, 1, 1, rows, columns);
    }
}

void store_run(const ComposeArgs *args, u8 *const planes[3], const Box *pixels, const RunWords *run,
               bool streams) {
    if (args->depth == 8)
        store_planes(args, 8, planes, *pixels, run->words, streams);
    else
        store_planes(args, args->depth, planes, *pixels, run->words, streams);
}
