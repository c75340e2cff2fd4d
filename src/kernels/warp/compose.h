/* A block of 4x2 pixels of the panorama: the definition, shared by scalar C and the GPU. */
#ifndef WEFT_KERNELS_WARP_COMPOSE_H
#define WEFT_KERNELS_WARP_COMPOSE_H

#include "kernels/warp/shade.h"

enum { BLOCK_WIDTH = 4, BLOCK_HEIGHT = 2, BLOCK_PIXELS = BLOCK_WIDTH * BLOCK_HEIGHT };

typedef struct ComposeInputs {
    GLOBAL const u8 *frames;
    GLOBAL const WarpCamera *cameras;
    GLOBAL const Patch *patches;
    GLOBAL const u32 *masks;
    GLOBAL const i32 *maps;
    GLOBAL const Shares *shares;
    GLOBAL const Tones *tones;
} ComposeInputs;

/* A halved chroma sample is kept at the first pixel that it serves. */
typedef struct Block {
    i32 values[3][BLOCK_PIXELS];
    u32 covered; /* a bit for each pixel */
} Block;

INLINE i32 chroma_pixel(const SourceLayout layout, i32 pixel) {
    return pixel & ~(layout.shift_x | layout.shift_y * BLOCK_WIDTH);
}

/* The sum over the pixels that a chroma sample serves, scaled as if there were four. */
INLINE i32 chroma_sum(const SourceLayout layout, const i32 values[BLOCK_PIXELS], i32 pixel) {
    const i32 below = pixel + layout.shift_y * BLOCK_WIDTH;
    return values[pixel] + values[pixel + layout.shift_x] + values[below] +
           values[below + layout.shift_x];
}

/* The patch that supplies the whole tile alone, or NO_INDEX. */
INLINE i32 sole_patch(GLOBAL const Tile *tile, GLOBAL const Patch *patches,
                      GLOBAL const Shares *shares) {
    i32 found = NO_INDEX, present = 0;
    for (i32 index = tile->first_patch; index < tile->first_patch + tile->patch_count; index++)
        if (shares[index].presence == PRESENT) {
            found = index;
            present++;
        }
    return present == 1 && patches[found].mask == NO_INDEX ? found : NO_INDEX;
}

INLINE void shade_block(const SourceLayout layout, i32 taps, bool inside, const ComposeInputs in,
                        i32 index, i32 left, i32 top, Block *block) {
    GLOBAL const Patch *patch = &in.patches[index];
    GLOBAL const WarpCamera *camera = &in.cameras[patch->camera];
    i32 warped[3][BLOCK_PIXELS] = {{0}};
    UNROLL
    for (i32 pixel = 0; pixel < BLOCK_PIXELS; pixel++) {
        const i32 i = left + pixel % BLOCK_WIDTH, j = top + pixel / BLOCK_WIDTH;
        i32 x = patch_coordinate(layout, patch, in.maps, 0, 0, i, j);
        i32 y = patch_coordinate(layout, patch, in.maps, 0, 1, i, j);
        warped[0][pixel] = interpolate(layout, taps, inside, in.frames, camera, 0, x, y);
        if (layout.components == 1 || pixel != chroma_pixel(layout, pixel))
            continue;
        if (layout.shift_x) {
            x = patch_coordinate(layout, patch, in.maps, 1, 0, i >> 1, j >> layout.shift_y);
            y = patch_coordinate(layout, patch, in.maps, 1, 1, i >> 1, j >> layout.shift_y);
        }
        warped[1][pixel] = interpolate(layout, taps, inside, in.frames, camera, 1, x, y);
        warped[2][pixel] = interpolate(layout, taps, inside, in.frames, camera, 2, x, y);
    }
    GLOBAL const Tones *tones = &in.tones[index];
    UNROLL
    for (i32 pixel = 0; pixel < BLOCK_PIXELS; pixel++) {
        const i32 i = left + pixel % BLOCK_WIDTH, j = top + pixel / BLOCK_WIDTH;
        const i32 second = warped[1][chroma_pixel(layout, pixel)];
        const i32 third = warped[2][chroma_pixel(layout, pixel)];
        block->values[0][pixel] = match_color(camera, 0, warped[0][pixel], second, third,
                                              tone_at(tones, TONE_GAIN, i, j, 0, 0) >> 8) +
                                  (tone_at(tones, 0, i, j, 0, 0) >> 7);
        if (layout.components == 1 || pixel != chroma_pixel(layout, pixel))
            continue;
        const i32 shift_x = layout.shift_x, shift_y = layout.shift_y;
        const i32 first = chroma_sum(layout, warped[0], pixel) >> 2;
        const i32 gain =
            tone_at(tones, TONE_GAIN, i >> shift_x, j >> shift_y, shift_x, shift_y) >> 8;
        UNROLL
        for (i32 component = 1; component < 3; component++)
            block->values[component][pixel] =
                match_color(camera, component, first, second, third, gain) +
                (tone_at(tones, component, i >> shift_x, j >> shift_y, shift_x, shift_y) >> 7);
    }
}

/* The pixels of the block that a patch's camera has. */
INLINE u32 block_mask(const ComposeInputs in, i32 index, i32 left, i32 top) {
    const i32 mask = in.patches[index].mask;
    if (mask == NO_INDEX)
        return 255;
    GLOBAL const u32 *rows = in.masks + (i64)mask * TILE + top;
    return (rows[0] >> left & 15) | (rows[1] >> left & 15) << BLOCK_WIDTH;
}

/* A pixel's leader is the first patch with the highest rank, of those that have the pixel. */
INLINE i32 patch_rank(i32 share, i32 presence) {
    return 2 * share + (presence == PRESENT);
}

/* The mean of the patches by their shares. Where there are none, the leader takes the pixel. */
INLINE void mix_block(const SourceLayout layout, i32 taps, const ComposeArgs args,
                      const ComposeInputs in, GLOBAL const Tile *tile, i32 left, i32 top,
                      Block *block) {
    const i32 end = tile->first_patch + tile->patch_count;
    i32 ranks[BLOCK_PIXELS], leaders[BLOCK_PIXELS], totals[BLOCK_PIXELS];
    i32 chroma_totals[BLOCK_PIXELS] = {0};
    u32 sums[3][BLOCK_PIXELS] = {{0}};
    UNROLL
    for (i32 pixel = 0; pixel < BLOCK_PIXELS; pixel++) {
        ranks[pixel] = leaders[pixel] = NO_INDEX;
        totals[pixel] = 0;
    }
    for (i32 index = tile->first_patch; index < end; index++) {
        const i32 presence = in.shares[index].presence;
        const u32 mask = presence == HIDDEN ? 0 : block_mask(in, index, left, top);
        UNROLL
        for (i32 pixel = 0; pixel < BLOCK_PIXELS; pixel++) {
            const i32 i = left + pixel % BLOCK_WIDTH, j = top + pixel / BLOCK_WIDTH;
            const i32 share = presence == PRESENT ? share_at(&in.shares[index], i, j) : 0;
            if ((mask >> pixel & 1) && patch_rank(share, presence) > ranks[pixel]) {
                ranks[pixel] = patch_rank(share, presence);
                leaders[pixel] = index;
            }
        }
    }
    for (i32 index = tile->first_patch; index < end; index++) {
        const u32 mask =
            in.shares[index].presence == PRESENT ? block_mask(in, index, left, top) : 0;
        i32 weights[BLOCK_PIXELS], any = 0;
        UNROLL
        for (i32 pixel = 0; pixel < BLOCK_PIXELS; pixel++) {
            const i32 i = left + pixel % BLOCK_WIDTH, j = top + pixel / BLOCK_WIDTH;
            if (args.hard || ranks[pixel] < patch_rank(1, ABSENT))
                weights[pixel] = leaders[pixel] == index;
            else
                weights[pixel] = mask >> pixel & 1 ? share_at(&in.shares[index], i, j) : 0;
            totals[pixel] += weights[pixel];
            any |= weights[pixel];
        }
        if (!any)
            continue;
        shade_block(layout, taps, false, in, index, left, top, block);
        UNROLL
        for (i32 at = 0; at < 3 * BLOCK_PIXELS; at++) {
            const i32 component = at / BLOCK_PIXELS, pixel = at % BLOCK_PIXELS;
            if (component < layout.components &&
                (!component || pixel == chroma_pixel(layout, pixel)))
                sums[component][pixel] +=
                    (u32)iclamp(block->values[component][pixel], 0, 65535) *
                    (u32)(component ? (chroma_sum(layout, weights, pixel) + 3) >> 2
                                    : weights[pixel]);
        }
        UNROLL
        for (i32 pixel = 0; pixel < BLOCK_PIXELS; pixel++)
            if (pixel == chroma_pixel(layout, pixel))
                chroma_totals[pixel] += (chroma_sum(layout, weights, pixel) + 3) >> 2;
    }
    block->covered = 0;
    UNROLL
    for (i32 at = 0; at < 3 * BLOCK_PIXELS; at++) {
        const i32 component = at / BLOCK_PIXELS, pixel = at % BLOCK_PIXELS;
        const u32 total = (u32)(component ? chroma_totals[pixel] : totals[pixel]);
        block->values[component][pixel] =
            total ? (i32)((sums[component][pixel] + total / 2) / total) : args.black[component];
        block->covered |= (u32)(totals[pixel] > 0) << pixel;
    }
}

INLINE void compose_block(const SourceLayout layout, i32 taps, const ComposeArgs args,
                          const ComposeInputs in, GLOBAL const Tile *tile, i32 left, i32 top,
                          Block *block) {
    const i32 sole = sole_patch(tile, in.patches, in.shares);
    block->covered = 255;
    if (sole != NO_INDEX && in.patches[sole].inside && in.patches[sole].map == NO_INDEX)
        shade_block(layout, taps, true, in, sole, left, top, block);
    else
        mix_block(layout, taps, args, in, tile, left, top, block);
}

/* From the 16-bit scale to the target's word or byte. */
INLINE u32 output_code(const ComposeArgs args, i32 value) {
    const i32 shift = 16 - args.depth;
    return (u32)iclamp((value + (1 << shift >> 1)) >> shift, 0, (1 << args.depth) - 1)
           << args.value_shift;
}

INLINE void write_sample(const SourceLayout layout, GLOBAL u8 *at, u32 code) {
    if (layout.bits == 8)
        *at = (u8)code;
    else
        *(GLOBAL u16 *)at = (u16)code;
}

INLINE void store_component(const SourceLayout layout, const ComposeArgs args, GLOBAL u8 *plane,
                            i32 component, const Box pixels, i32 left, i32 top,
                            const Block *block) {
    UNROLL
    for (i32 pixel = 0; pixel < BLOCK_PIXELS; pixel++) {
        const i32 i = left + pixel % BLOCK_WIDTH, j = top + pixel / BLOCK_WIDTH;
        if (i >= pixels.width || j >= pixels.height ||
            (component && pixel != chroma_pixel(layout, pixel)))
            continue;
        const i32 x = (pixels.x + i) >> (component ? layout.shift_x : 0);
        const i32 y = (pixels.y + j) >> (component ? layout.shift_y : 0);
        GLOBAL u8 *at = plane + (i64)y * args.strides[component] + x * args.steps[component];
        write_sample(layout, at + args.offsets[component],
                     output_code(args, block->values[component][pixel]));
        if (!component && args.has_alpha)
            write_sample(layout, at + args.offsets[3], block->covered >> pixel & 1 ? 65535 : 0);
    }
}

#endif
