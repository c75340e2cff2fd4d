/* Converts to grey, and then applies the blur and the Sobel magnitude if asked to. The buffers are
 * the source and the target. */
#ifndef WEFT_KERNELS_EDGES_ARGS_H
#define WEFT_KERNELS_EDGES_ARGS_H

#include "kernels/common.h"

/* The ways in which the source's first plane can hold a pixel. Packed 4:2:2 is PIXEL_LUMA16 with a
 * shift of 0 or 8. */
enum {
    PIXEL_LUMA8,
    PIXEL_LUMA16,
    PIXEL_RGB24,
    PIXEL_RGBA,
    PIXEL_RGB48,
    PIXEL_RGBA64,
    PIXEL_RGB210,
};

/* These are in the order of WeftBorder. */
enum { BORDER_CLAMP, BORDER_ZERO, BORDER_WRAP };

enum { GRAY_RED = 9792, GRAY_GREEN = 19229, GRAY_BLUE = 3747, GRAY_SHIFT = 15 };
enum { BLUR_RADIUS = 3, BLUR_TAPS = 2 * BLUR_RADIUS + 1 };

/* On a GPU the picture is cut into vertical strips, and each strip into bands of rows. One warp
 * slides down a band. Its outer two lanes only compute the halo for their neighbours. */
enum { WALK_LANES = 32, LANE_PIXELS = 8, STRIP_PIXELS = (WALK_LANES - 2) * LANE_PIXELS };

/* In the tiled GPU kernel, a block of warps processes a tile, and each lane a word of four
 * pixels. */
enum { TILE_WORDS = 32, TILE_WARPS = 8, FUSED_COLUMNS = 4 * (TILE_WORDS - 2), FUSED_ROWS = 38 };

typedef struct EdgesArgs {
    i32 width, height;
    i32 source_stride, target_stride;
    i32 pixel;
    i32 shift;      /* For PIXEL_LUMA16, the number of bits below the eight that are used. */
    i32 blue_first; /* It applies to RGB, but not to PIXEL_RGB210. */
    i32 blur, sobel;
    i32 border;
    i32 aligned; /* Every row of both planes starts at a multiple of 16 bytes. */
} EdgesArgs;

INLINE bool can_use_tiles(const EdgesArgs *args) {
    return args->blur && args->sobel && args->border == BORDER_CLAMP && args->pixel <= PIXEL_RGBA &&
           args->aligned && args->width % 4 == 0;
}

INLINE i32 pixel_bytes(i32 pixel) {
    if (pixel <= PIXEL_RGBA)
        return pixel + 1;
    return pixel == PIXEL_RGB48 ? 6 : (pixel == PIXEL_RGBA64 ? 8 : 4);
}

INLINE i32 strip_count(const EdgesArgs *args) {
    return (args->width + STRIP_PIXELS - 1) / STRIP_PIXELS;
}

/* Bands should be tall, since each recomputes eight rows of its neighbours, but there must be
 * enough of them to fill a large GPU. */
INLINE i32 band_height(const EdgesArgs *args) {
    return iclamp(strip_count(args) * args->height / 2880 & ~3, 8, 48);
}

/* Applies the border mode to a column. For BORDER_ZERO the caller must still substitute 0 outside
 * the picture. */
INLINE i32 border_column(const EdgesArgs *args, i32 x) {
    if (args->border != BORDER_WRAP)
        return iclamp(x, 0, args->width - 1);
    return (u32)x < (u32)args->width ? x : (x % args->width + args->width) % args->width;
}

INLINE bool reads_zero(const EdgesArgs *args, i32 position, i32 length) {
    return args->border == BORDER_ZERO && (u32)position >= (u32)length;
}

#endif
