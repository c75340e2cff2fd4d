/* The whole filter on a tile in shared memory, for the usual case that `can_use_tiles` describes. A
 * tile's outer words and rows are its halo. */
#ifndef WEFT_KERNELS_EDGES_GPU_TILE_H
#define WEFT_KERNELS_EDGES_GPU_TILE_H

#include "kernels/edges/gpu_walk.h"

enum { BLURRED_ROWS = FUSED_ROWS + 2, ROWS_PER_WARP = BLURRED_ROWS / TILE_WARPS };
enum { GRAY_ROWS = BLURRED_ROWS + 2 * BLUR_RADIUS };

/* Returns four grey pixels from x on, where x is a multiple of four. */
INLINE u32 read_gray_word(GLOBAL const u8 *source, const EdgesArgs *picture, i32 pixel, i32 x,
                          i32 y) {
    GLOBAL const u8 *from = source_row(picture, source, y) +
                            pixel_bytes(pixel) * (iclamp(x, 0, picture->width - 1) & ~3);
    u32 words[4];
    load_words(from, pixel_bytes(pixel), words);
    return gray_four(picture, pixel, words);
}

INLINE void write_word(GLOBAL u8 *target, const EdgesArgs *picture, i32 x, i32 y, u32 word) {
    if (x < picture->width && y < picture->height)
        store4(target + (i64)y * picture->target_stride + (u32)x, word);
}

INLINE void filter_tile(GLOBAL const u8 *source, GLOBAL u8 *target, const EdgesArgs *picture,
                        i32 pixel, LOCAL u32 *gray, LOCAL u32 *blurred) {
    const i32 word = THREAD_X, left = imax(word - 1, 0), right = imin(word + 1, TILE_WORDS - 1);
    const i32 x = BLOCK_X * FUSED_COLUMNS + 4 * (word - 1), top = BLOCK_Y * FUSED_ROWS - 1;
    const u32 picks = column_picks(picture, x, x);
    UNROLLED for (i32 first = 0; first < GRAY_ROWS; first += TILE_WARPS) {
        const i32 row = imin(first + THREAD_Y, GRAY_ROWS - 1);
        const u32 four = read_gray_word(source, picture, pixel, x, top + row - BLUR_RADIUS);
        if (first + THREAD_Y < GRAY_ROWS)
            gray[row * TILE_WORDS + word] = pick_bytes(four, four, picks);
    }
    BARRIER();
    const i32 first = THREAD_Y * ROWS_PER_WARP;
    BlurHistory history[2] = {0};
    UNROLLED for (i32 step = 0; step < ROWS_PER_WARP + 2 * BLUR_RADIUS; step++) {
        u32 sums[2];
        LOCAL const u32 *row = gray + (first + step) * TILE_WORDS;
        blur_four_across(row[left], row[word], row[right], sums);
        const u32 four = blur_four_down(history, sums, step % 2);
        if (step >= 2 * BLUR_RADIUS)
            blurred[(first + step - 2 * BLUR_RADIUS) * TILE_WORDS + word] = four;
    }
    BARRIER();
    u32 windows[ROWS_PER_WARP + 2][2];
    UNROLLED for (i32 step = 0; step < ROWS_PER_WARP + 2; step++) {
        const i32 y = iclamp(top + first + step, 0, picture->height - 1);
        LOCAL const u32 *row = blurred + imin(y - top, BLURRED_ROWS - 1) * TILE_WORDS;
        windows[step][0] = pick_bytes(row[left], row[word], column_picks(picture, x - 1, x - 4));
        windows[step][1] = pick_bytes(row[word], row[right], column_picks(picture, x + 1, x));
    }
    UNROLLED for (i32 step = 0; step < ROWS_PER_WARP; step++) {
        if (word > 0 && word < TILE_WORDS - 1 && first + step < FUSED_ROWS)
            write_word(target, picture, x, top + 1 + first + step,
                       sobel_four(windows[step], windows[step + 1], windows[step + 2]));
    }
}

#endif
