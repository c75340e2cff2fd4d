/* Sampling a frame and its tables of gains: the definition, shared by scalar C and the GPU.
 * Sums are unsigned, so that even samples out of range give the same bytes everywhere. */
#ifndef WEFT_KERNELS_WARP_SAMPLE_H
#define WEFT_KERNELS_WARP_SAMPLE_H

#include "kernels/tiles/real.h"
#include "kernels/warp/args.h"

/* 1 if the component is subsampled chroma, and 0 if it has a sample for each pixel. */
INLINE i32 is_chroma(const SourceLayout layout, i32 component) {
    return component && layout.shift_x;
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
    const i32 chroma = is_chroma(layout, component), step = layout.steps[component > 0];
    const i32 left = (x >> PHASE_BITS) + 1 - taps / 2, top = (y >> PHASE_BITS) + 1 - taps / 2;
    const i32 phase_x = x & (PHASES - 1), phase_y = y & (PHASES - 1);
    i32 across[4] = {PHASES - phase_x, phase_x, 0, 0}, down[4] = {PHASES - phase_y, phase_y, 0, 0};
    if (taps == 4) {
        cubic_weights(phase_x, across);
        cubic_weights(phase_y, down);
    }
    i32 columns[4] = {0, 0, 0, 0};
    for (i32 tap = 0; tap < taps; tap++) {
        const i32 width = camera->widths[chroma];
        i32 column = left + tap;
        if (!inside)
            column =
                camera->wraps ? (column % width + width) % width : iclamp(column, 0, width - 1);
        columns[tap] = column * step;
    }
    u32 sum = 0;
    for (i32 tap = 0; tap < taps; tap++) {
        const i32 row = inside ? top + tap : iclamp(top + tap, 0, camera->heights[chroma] - 1);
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

/* A squared radius has this many fraction bits in the table's steps. */
enum { RADIUS_BITS = 10, RADIUS_STEP = 1 << RADIUS_BITS };

INLINE i32 radial_at(GLOBAL const CameraColor *camera, i32 radius, i32 column) {
    const i32 step = radius >> RADIUS_BITS, phase = radius & (RADIUS_STEP - 1);
    return (camera->radial[step][column] * (RADIUS_STEP - phase) +
            camera->radial[step + 1][column] * phase + RADIUS_STEP / 2) >>
           RADIUS_BITS;
}

/* A place in the map of levels has this many fraction bits in the map's steps. */
enum { PLACE_BITS = 8, PLACE_STEP = 1 << PLACE_BITS };

/* The place in the map of levels of a position along a side of the frame. */
INLINE i32 level_place(float position, float inverse_size) {
    const float whole = LEVEL_STEPS * PLACE_STEP;
    return imax((i32)real_limit_size((position + 0.5f) * inverse_size * whole, whole), 0);
}

INLINE i32 level_at(GLOBAL const CameraColor *camera, i32 x, i32 y) {
    if (!camera->has_levels)
        return 1 << COLOR_BITS;
    GLOBAL const i16 *upper = &camera->levels[y >> PLACE_BITS][x >> PLACE_BITS];
    GLOBAL const i16 *lower = upper + LEVEL_STEPS + 2;
    const i32 across = x & (PLACE_STEP - 1), down = y & (PLACE_STEP - 1);
    return ((upper[0] * (PLACE_STEP - across) + upper[1] * across) * (PLACE_STEP - down) +
            (lower[0] * (PLACE_STEP - across) + lower[1] * across) * down) >>
           2 * PLACE_BITS;
}

#endif
