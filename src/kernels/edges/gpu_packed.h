/* The three stages on a GPU, on words of four pixels. The first pixel is the lowest byte. */
#ifndef WEFT_KERNELS_EDGES_GPU_PACKED_H
#define WEFT_KERNELS_EDGES_GPU_PACKED_H

#include "kernels/edges/gray.h"
#include "kernels/edges/magnitude.h"
#include "kernels/gpu.h"

#define UNROLLED _Pragma("unroll")
#define BYTES(a, b, c, d)                                                                          \
    (((u32)(a)&255) | ((u32)(b)&255) << 8 | ((u32)(c)&255) << 16 | ((u32)(d)&255) << 24)

/* Returns `sum` plus the dot product of four unsigned bytes with four signed ones. */
INLINE i32 dot4_signed(u32 bytes, u32 weights, i32 sum) {
#ifdef HAVE_PTX_DOT_PRODUCTS
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(bytes), "r"(weights));
#else
    for (i32 shift = 0; shift < 32; shift += 8)
        sum += (i32)(bytes >> shift & 255) * (i8)(weights >> shift);
#endif
    return sum;
}

/* Returns the dot product of four unsigned bytes with four 16-bit weights. */
INLINE u32 dot4_wide(u32 bytes, u32 a, u32 b, u32 c, u32 d) {
#ifdef HAVE_PTX_DOT_PRODUCTS
    u32 sum = 0;
    asm("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a | b << 16), "r"(bytes));
    asm("dp2a.hi.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(c | d << 16), "r"(bytes));
    return sum;
#else
    return a * (bytes & 255) + b * (bytes >> 8 & 255) + c * (bytes >> 16 & 255) + d * (bytes >> 24);
#endif
}

/* Packs byte `which` of each of four words into one word. */
INLINE u32 pack_four(const u32 words[4], u32 which) {
    const u32 pair = which * 0x11 + 0x40;
    return pick_bytes(pick_bytes(words[0], words[1], pair), pick_bytes(words[2], words[3], pair),
                      0x5410);
}

/* Converts four pixels, which fill `pixel_bytes(pixel)` words, to grey. The weights are doubled so
 * that grey ends up in byte 2. */
INLINE u32 gray_four(const EdgesArgs *args, i32 pixel, const u32 *words) {
    if (pixel == PIXEL_LUMA8)
        return words[0];
    if (pixel == PIXEL_LUMA16)
        return pick_bytes(words[0] >> args->shift, words[1] >> args->shift, 0x6420);
    const u32 first = 2 * (args->blue_first ? GRAY_BLUE : GRAY_RED);
    const u32 last = 2 * (args->blue_first ? GRAY_RED : GRAY_BLUE);
    u32 sums[4];
    UNROLLED for (i32 index = 0; index < 4; index++) {
        const i32 start = index * pixel_bytes(pixel), word = start / 4;
        u32 rgb = words[word];
        if (pixel == PIXEL_RGB24 && index)
            rgb = pick_bytes(rgb, words[imin(word + 1, 2)], 0x210 + start % 4 * 0x111);
        if (pixel == PIXEL_RGB48 || pixel == PIXEL_RGBA64)
            rgb = pick_bytes(rgb, words[word + 1], 0x531 + start % 4 * 0x111);
        sums[index] = pixel == PIXEL_RGB210 ? gray_of_rgb210(rgb) << 16
                                            : dot4_wide(rgb, first, 2 * GRAY_GREEN, last, 0);
    }
    return pack_four(sums, 2);
}

/* Blurs the four pixels of `centre` along x, into two words of two sums each. */
INLINE void blur_four_across(u32 left, u32 centre, u32 right, u32 sums[2]) {
    const u32 a = dot4(left, BYTES(0, 1, 2, 3), dot4(centre, BYTES(4, 3, 2, 1), 0));
    const u32 b = dot4(left, BYTES(0, 0, 1, 2),
                       dot4(centre, BYTES(3, 4, 3, 2), dot4(right, BYTES(1, 0, 0, 0), 0)));
    const u32 c = dot4(left, BYTES(0, 0, 0, 1),
                       dot4(centre, BYTES(2, 3, 4, 3), dot4(right, BYTES(2, 1, 0, 0), 0)));
    const u32 d = dot4(centre, BYTES(1, 2, 3, 4), dot4(right, BYTES(3, 2, 1, 0), 0));
    sums[0] = pick_bytes(a, b, 0x5410);
    sums[1] = pick_bytes(c, d, 0x5410);
}

/* The state of the blur along y for two columns. Initialise it to zeros. */
typedef struct BlurHistory {
    u32 rows[2], pairs[2], boxes[2], box_pairs[2];
} BlurHistory;

/* The filter 1 2 3 4 3 2 1 is two box filters of four taps, and such a box is 1 1 followed by 1 0
 * 1, so a row takes four additions. `parity` alternates from row to row. The sum is centred three
 * rows back. */
INLINE u32 blur_two_down(BlurHistory *history, u32 row, i32 parity) {
    const u32 pair = row + history->rows[!parity], box = pair + history->pairs[parity];
    const u32 box_pair = box + history->boxes[!parity], sum = box_pair + history->box_pairs[parity];
    history->rows[parity] = row;
    history->pairs[parity] = pair;
    history->boxes[parity] = box;
    history->box_pairs[parity] = box_pair;
    return sum;
}

INLINE u32 blur_four_down(BlurHistory history[2], const u32 sums[2], i32 parity) {
    return pick_bytes(blur_two_down(&history[0], sums[0], parity),
                      blur_two_down(&history[1], sums[1], parity), 0x7531);
}

/* Each row is two windows of four columns; a window holds the neighbours of its middle two. */
INLINE u32 sobel_four(const u32 above[2], const u32 level[2], const u32 below[2]) {
    u32 edges[4];
    UNROLLED for (i32 index = 0; index < 4; index++) {
        const i32 window = index / 2, shift = index % 2 * 8;
        const u32 along = BYTES(-1, 0, 1, 0) << shift;
        i32 gx = dot4_signed(above[window], along, 0);
        gx = dot4_signed(level[window], BYTES(-2, 0, 2, 0) << shift, gx);
        gx = dot4_signed(below[window], along, gx);
        i32 gy = dot4_signed(above[window], BYTES(-1, -2, -1, 0) << shift, 0);
        gy = dot4_signed(below[window], BYTES(1, 2, 1, 0) << shift, gy);
        edges[index] = (u32)sobel_magnitude(gx, gy);
    }
    return pack_four(edges, 0);
}

#endif
