/* A block of 4x2 pixels of the output: the definition, shared by scalar C and the GPU. */
#ifndef WEFT_KERNELS_WARP_COMPOSE_H
#define WEFT_KERNELS_WARP_COMPOSE_H

#include "kernels/warp/color.h"
#include "kernels/warp/patch.h"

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

INLINE void set_band_fields(const ComposeArgs *args, const ComposeInputs in, i32 camera,
                            const GridPoint point, Fields *fields) {
    i32 bands[3];
    bands_at_point(args, in, camera, point, bands);
    EACH_BAND fields->of[FIELD_BANDS + band] = (float)(2 * bands[band]);
}

/* The fields at a point of the grid, which lies at the position (x, y) in the camera's frame. */
INLINE Fields correction_at_point(const ComposeArgs *args, const ComposeInputs in,
                                  const Contributor *from, const GridPoint point, float x,
                                  float y) {
    GLOBAL const CameraColor *camera = &in.cameras[from->camera].color;
    const i32 radius = vignette_radius(from->lens, x, y);
    const TableGains table = {
        {radial_at(camera, radius, 0), radial_at(camera, radius, 1), radial_at(camera, radius, 2)},
        level_at(camera, level_place(x, real_inverse((float)from->lens->width)),
                 level_place(y, real_inverse((float)from->lens->height)))};
    Fields fields;
    find_gain_fields(camera, table, &fields);
    set_band_fields(args, in, from->camera, point, &fields);
    return fields;
}

/* A fit's value at a point of a lattice, which are counted in reading order. */
INLINE float lattice_value(GLOBAL const Fit *stored, i32 axis, u32 spacing, u32 point) {
    const Fit fit = *stored;
    const u32 side = TILE / spacing + 1, column = point % side, row = point / side;
    return fit_value(&fit, axis, (float)(column * spacing) - 0.5f, (float)(row * spacing) - 0.5f);
}

/* The tile must have a fit to the grid. */
INLINE GridPoint lattice_grid_point(const ComposeArgs *args, GLOBAL const Tile *tile, i32 spacing,
                                    i32 point) {
    return grid_point(args->render.grid.level, lattice_value(&tile->grid_fit, 0, spacing, point),
                      lattice_value(&tile->grid_fit, 1, spacing, point));
}

/* The fields at a point of the lattice, in a single tile or a seam tile. */
INLINE Fields single_correction(const ComposeArgs *args, const ComposeInputs in,
                                const Contributor *from, i32 point) {
    return correction_at_point(args, in, from,
                               lattice_grid_point(args, from->tile, CORRECTION_SPACING, point),
                               lattice_value(&from->patch->fit, 0, CORRECTION_SPACING, point),
                               lattice_value(&from->patch->fit, 1, CORRECTION_SPACING, point));
}

/* This is used only where the result is exact, so fusing it changes nothing but the time. */
INLINE float between(float start, float end, float phase) {
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
    return REAL_EXACT(fma)(end - start, phase, start);
#else
    return start + (end - start) * phase;
#endif
}

/* The fields at a luma or chroma sample. The corners are those of the lattice cell that holds the
 * block, in reading order. */
INLINE Fields correction_at(const Fields corners[4], i32 i, i32 j, i32 shift_x, i32 shift_y) {
    const float unit = 0.5f / CORRECTION_SPACING;
    const float x = (float)lattice_phase(i >> shift_x, shift_x, CORRECTION_SPACING) * unit;
    const float y = (float)lattice_phase(j >> shift_y, shift_y, CORRECTION_SPACING) * unit;
    Fields fields;
    UNROLL
    for (i32 field = 0; field < FIELDS; field++)
        fields.of[field] = between(between(corners[0].of[field], corners[2].of[field], y),
                                   between(corners[1].of[field], corners[3].of[field], y), x);
    return fields;
}

/* Corrects the chroma sample that is kept at `first`, and the luma samples that it serves. */
INLINE void correct_group(const SourceLayout layout, GLOBAL const CameraColor *camera,
                          const Fields *fields, float knee, i32 count, i32 first, Block *block) {
    YuvGroup group;
    EACH_LUMA group.lumas[luma] = block->values[0][first | luma % 2 | luma / 2 * BLOCK_WIDTH];
    EACH_CHROMA group.chroma[side] = block->values[1 + side][first];
    correct_yuv(camera, layout, count, fields, knee, &group);
    EACH_LUMA block->values[0][first | luma % 2 | luma / 2 * BLOCK_WIDTH] = group.lumas[luma];
    EACH_CHROMA block->values[1 + side][first] = group.chroma[side];
}

/* Applies the camera's colour gain, and adds the low-frequency correction. */
INLINE void correct_block(const SourceLayout layout, GLOBAL const CameraColor *camera,
                          const Fields corners[4], i32 left, i32 top, Block *block) {
    float shoulder = 0;
    UNROLL
    for (i32 corner = 0; corner < 4; corner++)
        shoulder = floats_max(shoulder, corners[corner].of[FIELD_SHOULDER]);
    const float knee = shoulder_knee(camera, shoulder);
    EACH_PIXEL {
        if (layout.shift_x && !has_value(layout, 1, pixel))
            continue;
        const Fields fields =
            correction_at(corners, left + pixel % BLOCK_WIDTH, top + pixel / BLOCK_WIDTH,
                          layout.shift_x, layout.shift_y);
        /* The indices are constants, so that a GPU keeps the values in registers. */
        if (layout.shift_y) {
            correct_group(layout, camera, &fields, knee, 4, pixel & 2, block);
        } else if (layout.shift_x) {
            correct_group(layout, camera, &fields, knee, 2, pixel & ~1, block);
        } else {
            i32 samples[3];
            EACH_BAND samples[band] = block->values[band][pixel];
            correct_pixel(camera, layout, &fields, knee, samples);
            EACH_BAND block->values[band][pixel] = samples[band];
        }
    }
}

/* The lattice point at a corner of the cell that holds a block. */
INLINE i32 lattice_corner(u32 left, u32 top, u32 spacing, u32 corner) {
    return (i32)((top / spacing + corner / 2) * (TILE / spacing + 1) + left / spacing + corner % 2);
}

INLINE i32 correction_corner(i32 left, i32 top, i32 corner) {
    return lattice_corner(left, top, CORRECTION_SPACING, corner);
}

/* Turns a value on the 16-bit scale into the target's word or byte. */
INLINE u32 output_code(const ComposeArgs *args, i32 value) {
    const i32 shift = 16 - args->depth;
    return (u32)iclamp((value + (1 << shift >> 1)) >> shift, 0, (1 << args->depth) - 1)
           << args->value_shift;
}

INLINE void write_sample(const ComposeArgs *args, GLOBAL u8 *at, u32 code) {
    if (args->depth == 8)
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
        write_sample(args, at + args->offsets[component],
                     output_code(args, block->values[component][pixel]));
        if (!component && args->has_alpha)
            write_sample(args, at + args->offsets[3], block->covered >> pixel & 1 ? 65535 : 0);
    }
}

#endif
