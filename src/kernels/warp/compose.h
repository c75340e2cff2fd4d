/* A block of 4x2 pixels of the output: the definition, shared by scalar C and the GPU. */
#ifndef WEFT_KERNELS_WARP_COMPOSE_H
#define WEFT_KERNELS_WARP_COMPOSE_H

#include "kernels/warp/patch.h"

enum { BLOCK_WIDTH = 4, BLOCK_HEIGHT = 2, BLOCK_PIXELS = BLOCK_WIDTH * BLOCK_HEIGHT };

#define EACH_PIXEL UNROLL for (i32 pixel = 0; pixel < BLOCK_PIXELS; pixel++)

/* A subsampled chroma value is kept at the first pixel that it serves. */
typedef struct Block {
    i32 values[3][BLOCK_PIXELS];
    u32 covered; /* a bit for each pixel */
} Block;

INLINE i32 chroma_pixel(const SourceLayout layout, i32 pixel) {
    return pixel & ~(layout.shift_x | layout.shift_y * BLOCK_WIDTH);
}

INLINE bool has_value(const SourceLayout layout, i32 component, i32 pixel) {
    return component < layout.components && (!component || pixel == chroma_pixel(layout, pixel));
}

/* The sum over the pixels that a chroma sample serves, scaled as if there were four. */
INLINE i32 chroma_sum(const SourceLayout layout, const i32 values[BLOCK_PIXELS], i32 pixel) {
    const i32 below = layout.shift_y ? pixel | BLOCK_WIDTH : pixel;
    return layout.shift_x ? values[pixel] + values[pixel | 1] + values[below] + values[below | 1]
                          : 4 * values[pixel];
}

/* Source coordinates for luma and for chroma, kept as a block keeps its values. */
typedef struct BlockCoordinates {
    i32 x[2][BLOCK_PIXELS], y[2][BLOCK_PIXELS];
} BlockCoordinates;

INLINE void coordinates_by_mesh(const SourceLayout layout, const Contributor *from, i32 subsample,
                                i32 left, i32 top, BlockCoordinates *found) {
    UNROLL
    for (i32 chroma = 0; chroma < 2; chroma++) {
        GLOBAL const Mesh *mesh = &from->patch->meshes[chroma];
        const i32 shift_x = chroma * layout.shift_x, shift_y = chroma * layout.shift_y;
        const i32 x = mesh_origin(mesh, from->detail, subsample, 0);
        const i32 y = mesh_origin(mesh, from->detail, subsample, 1);
        EACH_PIXEL {
            if (!has_value(layout, chroma, pixel))
                continue;
            const u32 u = (u32)(((left - TILE / 2) >> shift_x) + (pixel % BLOCK_WIDTH >> shift_x));
            const u32 v = (u32)(((top - TILE / 2) >> shift_y) + (pixel / BLOCK_WIDTH >> shift_y));
            found->x[chroma][pixel] = x + mesh_coordinate(mesh, 0, u, v);
            found->y[chroma][pixel] = y + mesh_coordinate(mesh, 1, u, v);
        }
    }
}

INLINE void block_samples(i32 left, i32 top, i32 shift_x, i32 shift_y, Points *points) {
    EACH_PIXEL {
        const i32 i = left + pixel % BLOCK_WIDTH, j = top + pixel / BLOCK_WIDTH;
        points->x[pixel] = (float)(i >> shift_x);
        points->y[pixel] = (float)(j >> shift_y);
    }
}

INLINE void coordinates_by_sample(const SourceLayout layout, const RenderArgs *args,
                                  const Contributor *from, i32 subsample, i32 left, i32 top,
                                  BlockCoordinates *found) {
    UNROLL
    for (i32 chroma = 0; chroma < 2; chroma++) {
        Points points;
        block_samples(left, top, chroma * layout.shift_x, chroma * layout.shift_y, &points);
        if (!chroma || layout.shift_x) {
            find_coordinates(args, from, chroma, subsample, BLOCK_PIXELS, &points, found->x[chroma],
                             found->y[chroma]);
            continue;
        }
        EACH_PIXEL {
            found->x[1][pixel] = found->x[0][pixel];
            found->y[1][pixel] = found->y[0][pixel];
        }
    }
}

/* `is_single` promises meshes that are inside the frame. */
INLINE void warp_block(const SourceLayout layout, i32 taps, bool is_single, const RenderArgs *args,
                       const ComposeInputs in, const Contributor *from, i32 left, i32 top,
                       Block *block) {
    GLOBAL const WarpCamera *source = source_of(args, in, from);
    const i32 bits = subsample_bits(from->detail);
    UNROLL
    for (i32 component = 0; component < 3; component++)
        EACH_PIXEL block->values[component][pixel] = 1 << bits >> 1;
    NO_UNROLL
    for (i32 subsample = 0; subsample < 1 << bits; subsample++) {
        BlockCoordinates at = {{{0}}, {{0}}};
        if (is_single || from->kind == PATCH_MESH)
            coordinates_by_mesh(layout, from, subsample, left, top, &at);
        else
            coordinates_by_sample(layout, args, from, subsample, left, top, &at);
        UNROLL
        for (i32 component = 0; component < 3; component++)
            EACH_PIXEL {
                if (has_value(layout, component, pixel))
                    block->values[component][pixel] +=
                        interpolate(layout, taps, is_single, in.frames, source, component,
                                    at.x[component > 0][pixel], at.y[component > 0][pixel]);
            }
    }
    UNROLL
    for (i32 component = 0; component < 3; component++)
        EACH_PIXEL block->values[component][pixel] >>= bits;
}

/* A field of the corrections at a luma or chroma sample, times 256. The corners are those of the
 * lattice cell that holds the block, in reading order. */
INLINE i32 correction_at(const Correction corners[4], i32 field, i32 i, i32 j, i32 shift_x,
                         i32 shift_y) {
    const i32 x = lattice_phase(i >> shift_x, shift_x, CORRECTION_SPACING);
    const i32 y = lattice_phase(j >> shift_y, shift_y, CORRECTION_SPACING);
    const i32 whole = 2 * CORRECTION_SPACING;
    const i32 left = corners[0].fields[field] * (whole - y) + corners[2].fields[field] * y;
    const i32 right = corners[1].fields[field] * (whole - y) + corners[3].fields[field] * y;
    return left * whole + (right - left) * x;
}

/* Applies the camera's colour gain, and adds the low-frequency correction. */
INLINE void correct_block(const SourceLayout layout, GLOBAL const WarpCamera *camera,
                          const Correction corners[4], i32 left, i32 top, Block *block) {
    const Block warped = *block;
    const i32 shift_x = layout.shift_x, shift_y = layout.shift_y;
    EACH_PIXEL {
        const i32 i = left + pixel % BLOCK_WIDTH, j = top + pixel / BLOCK_WIDTH;
        /* Each choice is between constants, so that a GPU keeps the values in registers. */
#define CHROMA(component)                                                                          \
    (shift_y   ? warped.values[component][pixel & 2]                                               \
     : shift_x ? warped.values[component][pixel & ~1]                                              \
               : warped.values[component][pixel])
        const i32 second = CHROMA(1), third = CHROMA(2);
#undef CHROMA
        block->values[0][pixel] =
            match_color(camera, 0, warped.values[0][pixel], second, third,
                        correction_at(corners, CORRECTION_GAIN, i, j, 0, 0) >> 8) +
            (correction_at(corners, 0, i, j, 0, 0) >> 7);
        if (!has_value(layout, 1, pixel))
            continue;
        const i32 first = chroma_sum(layout, warped.values[0], pixel) >> 2;
        const i32 gain = correction_at(corners, CORRECTION_GAIN, i, j, shift_x, shift_y) >> 8;
        UNROLL
        for (i32 component = 1; component < 3; component++)
            block->values[component][pixel] =
                match_color(camera, component, first, second, third, gain) +
                (correction_at(corners, component, i, j, shift_x, shift_y) >> 7);
    }
}

/* The lattice point at a corner of the cell that holds a block. */
INLINE i32 correction_corner(i32 left, i32 top, i32 corner) {
    return (top / CORRECTION_SPACING + corner / 2) * CORRECTION_SIDE + left / CORRECTION_SPACING +
           corner % 2;
}

/* Turns a value on the 16-bit scale into the target's word or byte. */
INLINE u32 output_code(const ComposeArgs *args, i32 value) {
    const i32 shift = 16 - args->depth;
    return (u32)iclamp((value + (1 << shift >> 1)) >> shift, 0, (1 << args->depth) - 1)
           << args->value_shift;
}

INLINE void write_sample(const SourceLayout layout, GLOBAL u8 *at, u32 code) {
    if (layout.bits == 8)
        *at = (u8)code;
    else
        *(GLOBAL u16 *)at = (u16)code;
}

INLINE void store_component(const SourceLayout layout, const ComposeArgs *args, GLOBAL u8 *plane,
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
        GLOBAL u8 *at = plane + (i64)y * args->strides[component] + x * args->steps[component];
        write_sample(layout, at + args->offsets[component],
                     output_code(args, block->values[component][pixel]));
        if (!component && args->has_alpha)
            write_sample(layout, at + args->offsets[3], block->covered >> pixel & 1 ? 65535 : 0);
    }
}

#endif
