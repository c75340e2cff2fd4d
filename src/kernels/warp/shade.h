/* One camera's colour at a place in a tile: the definition, shared by scalar C and the GPU.
 * Sums are unsigned, so that even samples out of range give the same bytes everywhere. */
#ifndef WEFT_KERNELS_WARP_SHADE_H
#define WEFT_KERNELS_WARP_SHADE_H

#include "kernels/warp/args.h"

INLINE i32 grid_of(const SourceLayout layout, i32 component) {
    return component && layout.shift_x;
}

INLINE i32 grid_width(const SourceLayout layout, i32 grid) {
    return grid ? TILE >> layout.shift_x : TILE;
}

INLINE i32 grid_height(const SourceLayout layout, i32 grid) {
    return grid ? TILE >> layout.shift_y : TILE;
}

INLINE i32 grid_samples(const SourceLayout layout, i32 grid) {
    return grid_width(layout, grid) * grid_height(layout, grid);
}

INLINE i32 map_words(const SourceLayout layout) {
    return 2 * TILE_PIXELS + (layout.shift_x ? 2 * grid_samples(layout, 1) : 0);
}

INLINE i32 mesh_coordinate(GLOBAL const Mesh *mesh, i32 axis, u32 u, u32 v) {
    GLOBAL const u32 *terms = (GLOBAL const u32 *)mesh->terms[axis];
    const u32 fixed = terms[0] + v * (terms[3] + v * terms[6]);
    const u32 linear = terms[1] + v * (terms[4] + v * terms[7]);
    const u32 square = terms[2] + v * (terms[5] + v * terms[8]);
    return mesh->origin[axis] +
           ((i32)(fixed + u * (linear + u * square)) >> (MESH_BITS - PHASE_BITS));
}

INLINE i32 patch_coordinate(const SourceLayout layout, GLOBAL const Patch *patch,
                            GLOBAL const i32 *maps, i32 grid, i32 axis, i32 i, i32 j) {
    const i32 width = grid_width(layout, grid), height = grid_height(layout, grid);
    if (patch->map == NO_INDEX)
        return mesh_coordinate(&patch->meshes[grid], axis, (u32)(i - width / 2),
                               (u32)(j - height / 2));
    return maps[(i64)patch->map * map_words(layout) + grid * 2 * TILE_PIXELS +
                (axis * height + j) * width + i];
}

/* Keys's kernel with a = -0.75. */
INLINE void cubic_weights(i32 t, i32 weights[4]) {
    const i32 shift = 3 * PHASE_BITS + 2 - CUBIC_BITS, round = 1 << (shift - 1), s = PHASES - t;
    weights[0] = (round - 3 * t * s * s) >> shift;
    weights[3] = (round - 3 * t * t * s) >> shift;
    weights[1] = (1 << CUBIC_BITS) + ((round + t * t * (5 * t - 9 * PHASES)) >> shift);
    weights[2] = (1 << CUBIC_BITS) - weights[0] - weights[1] - weights[3];
}

INLINE u32 read_sample(const SourceLayout layout, GLOBAL const u8 *at) {
    return layout.bits == 8 ? *at : *(GLOBAL const u16 *)at;
}

/* `inside` promises that no tap needs clamping. */
INLINE i32 interpolate(const SourceLayout layout, i32 taps, bool inside, GLOBAL const u8 *frames,
                       GLOBAL const WarpCamera *camera, i32 component, i32 x, i32 y) {
    const i32 grid = grid_of(layout, component), step = layout.steps[component > 0];
    const i32 left = (x >> PHASE_BITS) + 1 - taps / 2, top = (y >> PHASE_BITS) + 1 - taps / 2;
    const i32 phase_x = x & (PHASES - 1), phase_y = y & (PHASES - 1);
    i32 across[4] = {PHASES - phase_x, phase_x, 0, 0}, down[4] = {PHASES - phase_y, phase_y, 0, 0};
    if (taps == 4) {
        cubic_weights(phase_x, across);
        cubic_weights(phase_y, down);
    }
    i32 columns[4] = {0, 0, 0, 0};
    for (i32 tap = 0; tap < taps; tap++) {
        const i32 width = camera->widths[grid];
        i32 column = left + tap;
        if (!inside)
            column =
                camera->wraps ? (column % width + width) % width : iclamp(column, 0, width - 1);
        columns[tap] = column * step;
    }
    u32 sum = 0;
    for (i32 tap = 0; tap < taps; tap++) {
        const i32 row = inside ? top + tap : iclamp(top + tap, 0, camera->heights[grid] - 1);
        GLOBAL const u8 *line =
            frames + camera->components[component] + (i64)row * camera->strides[component];
        u32 along = 0;
        for (i32 other = 0; other < taps; other++)
            along +=
                (u32)across[other] * read_sample(layout, inside ? line + columns[0] + other * step
                                                                : line + columns[other]);
        if (taps == 4) /* down to 17 bits, to leave room for the second weight */
            along = (u32)((i32)(along + (1u << (layout.bits - 7))) >> (layout.bits - 6));
        sum += (u32)down[tap] * along;
    }
    const i32 shift = taps == 4 ? CUBIC_BITS + 1 : layout.bits + 2 * PHASE_BITS - 16;
    return (i32)(sum + (1u << (shift - 1))) >> shift;
}

/* How far sample `index` of a grid lies into its lattice cell, in half pixels. */
INLINE i32 lattice_phase(i32 index, i32 shift, i32 spacing) {
    return ((2 * index + 1) << shift) % (2 * spacing);
}

/* A field of the tones at a sample, times 256. */
INLINE i32 tone_at(GLOBAL const Tones *tones, i32 field, i32 i, i32 j, i32 shift_x, i32 shift_y) {
    const i32 at = (j << shift_y) / TONE_SPACING * TONE_SIDE + (i << shift_x) / TONE_SPACING;
    const i32 x = lattice_phase(i, shift_x, TONE_SPACING), whole = 2 * TONE_SPACING;
    const i32 y = lattice_phase(j, shift_y, TONE_SPACING);
    const i32 left =
        tones->points[at][field] * (whole - y) + tones->points[at + TONE_SIDE][field] * y;
    const i32 right =
        tones->points[at + 1][field] * (whole - y) + tones->points[at + TONE_SIDE + 1][field] * y;
    return left * whole + (right - left) * x;
}

/* A patch's share of a pixel, times 64, whether or not the camera has it. */
INLINE i32 share_at(GLOBAL const Shares *shares, i32 i, i32 j) {
    GLOBAL const u8 *at = shares->points + j / SHARE_SPACING * SHARE_SIDE + i / SHARE_SPACING;
    const i32 x = lattice_phase(i, 0, SHARE_SPACING), y = lattice_phase(j, 0, SHARE_SPACING);
    const i32 whole = 2 * SHARE_SPACING;
    return (at[0] * (whole - y) + at[SHARE_SIDE] * y) * (whole - x) +
           (at[1] * (whole - y) + at[SHARE_SIDE + 1] * y) * x;
}

INLINE i32 gain_at(GLOBAL const WarpCamera *camera, i32 radius) {
    const i32 step = radius >> 10, phase = radius & 1023;
    return (camera->gains[step] * (1024 - phase) + camera->gains[step + 1] * phase + 512) >> 10;
}

/* It clips before the bands are added, since they are made from clipped colours. */
INLINE i32 match_color(GLOBAL const WarpCamera *camera, i32 component, i32 first, i32 second,
                       i32 third, i32 gain) {
    GLOBAL const u32 *row = (GLOBAL const u32 *)camera->matrix[component];
    const i32 mixed =
        (i32)(row[0] * (u32)first + row[1] * (u32)second + row[2] * (u32)third + row[3]) >>
        TINT_BITS;
    return imin(((i32)((u32)mixed * (u32)gain) >> TINT_BITS) + camera->lift[component], 65535);
}

#endif
