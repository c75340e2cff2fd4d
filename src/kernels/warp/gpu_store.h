/* Storing a block of 4x2 pixels on a GPU. */
#ifndef WEFT_KERNELS_WARP_GPU_STORE_H
#define WEFT_KERNELS_WARP_GPU_STORE_H

#include "kernels/gpu.h"
#include "kernels/warp/compose.h"

typedef struct Targets {
    GLOBAL u8 *planes[3];
} Targets;

/* Rounds two values on the 16-bit scale, and returns them as the halves of a word. The low
 * `shift` bits of each are left over. */
INLINE u32 round_pair(i32 a, i32 b, i32 shift) {
    const i32 round = 1 << shift >> 1;
    return pick_bytes((u32)imax(imin(a + round, 65535), 0), (u32)imax(imin(b + round, 65535), 0),
                      0x5410);
}

INLINE u32 pack_bytes(i32 a, i32 b, i32 c, i32 d) {
    return pick_bytes(round_pair(a, b, 8), round_pair(c, d, 8), 0x7531);
}

INLINE u32 pack_words(const ComposeArgs *args, i32 a, i32 b) {
    const i32 shift = 16 - args->depth;
    return (round_pair(a, b, shift) & (0xffffu >> shift << shift) * 0x10001) >>
           (shift - args->value_shift);
}

/* Whether every block of a 4:2:0 tile is whole, and lies where it can be stored in wide words. */
INLINE bool takes_wide_stores(const ComposeArgs *args, const Targets targets, const Box pixels) {
    const u32 bytes = (u32)args->steps[0], step = (u32)args->steps[1];
    return pixels.width % BLOCK_WIDTH == 0 && pixels.height % BLOCK_HEIGHT == 0 &&
           pixels.x % BLOCK_WIDTH == 0 &&
           is_aligned(targets.planes[0], args->strides[0], 4 * bytes) &&
           is_aligned(targets.planes[1], args->strides[1], 2 * step) &&
           is_aligned(targets.planes[2], args->strides[2], 2 * step);
}

/* Stores the block of 4:2:0 whose corner is the target's pixel (x, y). */
INLINE void store_wide(const ComposeArgs *args, const Targets targets, i32 x, i32 y,
                       const Block *block) {
    const i32 step = args->steps[1];
    GLOBAL u8 *luma = targets.planes[0] + (i64)y * args->strides[0] + x * args->steps[0];
    GLOBAL u8 *blue = targets.planes[1] + (i64)(y >> 1) * args->strides[1] + (x >> 1) * step;
    GLOBAL u8 *red = targets.planes[2] + (i64)(y >> 1) * args->strides[2] + (x >> 1) * step;
    const i32 *lumas = block->values[0], *blues = block->values[1], *reds = block->values[2];
    if (args->depth == 8) {
        const u32 chroma = pack_bytes(blues[0], reds[0], blues[2], reds[2]);
        store4(luma, pack_bytes(lumas[0], lumas[1], lumas[2], lumas[3]));
        store4(luma + args->strides[0], pack_bytes(lumas[4], lumas[5], lumas[6], lumas[7]));
        if (step == 2) {
            store4(blue, chroma);
        } else {
            *(GLOBAL u16 *)blue = (u16)pick_bytes(chroma, 0, 0x20);
            *(GLOBAL u16 *)red = (u16)pick_bytes(chroma, 0, 0x31);
        }
        return;
    }
    UNROLL
    for (i32 row = 0; row < BLOCK_HEIGHT; row++, lumas += BLOCK_WIDTH)
        store8(luma + row * args->strides[0],
               words2(pack_words(args, lumas[0], lumas[1]), pack_words(args, lumas[2], lumas[3])));
    if (step == 4) {
        store8(blue,
               words2(pack_words(args, blues[0], reds[0]), pack_words(args, blues[2], reds[2])));
    } else {
        store4(blue, pack_words(args, blues[0], blues[2]));
        store4(red, pack_words(args, reds[0], reds[2]));
    }
}

/* `is_wide` is what takes_wide_stores has said of a 4:2:0 tile. */
INLINE void store_block(const SourceLayout layout, const ComposeArgs *args, const Targets targets,
                        bool is_wide, const Box pixels, i32 left, i32 top, const Block *block) {
    if (is_wide) {
        if (left < pixels.width && top < pixels.height)
            store_wide(args, targets, pixels.x + left, pixels.y + top, block);
        return;
    }
    UNROLL
    for (i32 component = 0; component < 3; component++)
        if (component < layout.components)
            store_component(layout, args, targets.planes[component], component, pixels, left, top,
                            block);
}

#endif
