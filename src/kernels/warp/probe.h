/* What a probe's sums become, and relighting: shared by C and the GPU. */
#ifndef WEFT_KERNELS_WARP_PROBE_H
#define WEFT_KERNELS_WARP_PROBE_H

#include "kernels/warp/sample.h"

/* On a GPU, neighbouring threads read neighbouring columns of one square. */
enum { PROBE_LANES = 8, PROBES_A_BLOCK = 32 };

/* The probe's square, in a component's own samples. */
INLINE Box probe_box(const SourceLayout layout, const Probe probe, i32 component) {
    const i32 shift_x = component ? layout.shift_x : 0, shift_y = component ? layout.shift_y : 0;
    const Box box = {probe.x >> shift_x, probe.y >> shift_y, 1 << probe.size_log2 >> shift_x,
                     1 << probe.size_log2 >> shift_y};
    return box;
}

/* Adds up every `lanes`th column of the square, starting from column `lane`. */
INLINE u32 probe_sum(const SourceLayout layout, GLOBAL const u8 *frames,
                     GLOBAL const WarpCamera *camera, const Probe probe, i32 component, i32 lane,
                     i32 lanes) {
    const Box box = probe_box(layout, probe, component);
    const i32 stride = camera->strides[component], step = layout.steps[component > 0];
    GLOBAL const u8 *corner =
        frames + camera->components[component] + (i64)box.y * stride + box.x * step;
    u32 sum = 0;
    for (i32 x = lane; x < box.width; x += lanes)
        for (i32 y = 0; y < box.height; y++)
            sum += read_sample(layout, corner + (i64)y * stride + x * step);
    return sum;
}

/* A probe's four words of colour, and the seam finder's four bytes. */
typedef struct Reading {
    u32 words[2], cell;
} Reading;

INLINE Reading probe_read(const ProbeArgs args, GLOBAL const WarpCamera *camera, i32 size_log2,
                          i32 gain, u32 first, u32 second, u32 third) {
    const SourceLayout layout = args.source;
    const i32 up = 16 - layout.bits, luma_bits = 2 * size_log2;
    const i32 chroma_bits = luma_bits - layout.shift_x - layout.shift_y;
    const i32 means[3] = {(i32)(first << up >> luma_bits), (i32)(second << up >> chroma_bits),
                          (i32)(third << up >> chroma_bits)};
    u32 color[3];
    UNROLL
    for (i32 component = 0; component < 3; component++) {
        const i32 matched = match_color(camera, component, means[0], means[1], means[2], gain);
        color[component] = (u32)iclamp(args.raw ? means[component] : matched, 0, 65535);
    }
    Reading reading = {{color[0] >> 1 | color[1] >> 1 << 16, color[2] >> 1 | 256 << 16},
                       255u << 24};
    if (args.is_rgb) {
        const u32 luma = (77 * color[0] + 150 * color[1] + 29 * color[2]) >> 8, red = color[0];
        color[0] = luma;
        color[1] = (color[2] - luma + 65536) >> 1;
        color[2] = (red - luma + 65536) >> 1;
    }
    reading.cell |= color[0] >> 8 | color[1] >> 8 << 8 | color[2] >> 8 << 16;
    return reading;
}

INLINE void probe_write(const ProbeArgs args, u32 cell, const Reading reading, GLOBAL i16 *colors,
                        GLOBAL u32 *cells) {
    ((GLOBAL u64 *)colors)[cell] = reading.words[0] | (u64)reading.words[1] << 32;
    if (!args.raw)
        cells[cell] = reading.cell;
}

INLINE void probe_store(const ProbeArgs args, GLOBAL const WarpCamera *camera, const Probe probe,
                        const u32 sums[3], GLOBAL i16 *colors, GLOBAL u32 *cells) {
    probe_write(args, probe.cell,
                probe_read(args, camera, probe.size_log2, gain_at(camera, probe.radius), sums[0],
                           sums[1], sums[2]),
                colors, cells);
}

/* Interpolates between the entries of a table whose positions have `bits` bits of fraction. */
INLINE u32 look_up(GLOBAL const u32 *table, u32 position, i32 bits) {
    const u32 phase = position & ((1u << bits) - 1);
    GLOBAL const u32 *pair = table + (position >> bits);
    return (u32)(((u64)pair[0] * ((1u << bits) - phase) + (u64)pair[1] * phase) >> bits);
}

INLINE void relight_pixel(const RelightArgs args, GLOBAL const u8 *source, GLOBAL u8 *target,
                          GLOBAL const Curves *curves, i32 x, i32 y) {
    const i64 dx = 4 * x - args.centre[0], dy = (i64)(4 * y - args.centre[1]) * args.squeeze >> 16;
    const u64 scaled = ((u64)(dx * dx + dy * dy) >> args.radius_shift) * args.radius_scale >> 24;
    const u32 radius = scaled < 65535 ? (u32)scaled : 65535;
    for (i32 component = 0; component < args.components; component++) {
        const i32 at = x * args.step + args.offsets[component];
        GLOBAL const u8 *from = source + (i64)y * args.source_stride + at;
        GLOBAL u8 *to = target + (i64)y * args.target_stride + at;
        const u32 value = args.bits == 8 ? *from * 257u : *(GLOBAL const u16 *)from;
        const u64 light = (u64)look_up(curves->to_light, value, 16 - CURVE_BITS) *
                              look_up(curves->gains[component], radius, 8) >>
                          16;
        const u32 limited = light < 1u << LIGHT_BITS ? (u32)light : 1u << LIGHT_BITS;
        /* The table holds 16-bit values with 8 bits of fraction. */
        const u32 lit = look_up(curves->to_value, limited, LIGHT_BITS - CURVE_BITS);
        if (args.bits == 8)
            *to = (u8)((lit + 257 * 128) / (257 * 256));
        else
            *(GLOBAL u16 *)to = (u16)((lit + 128) >> 8);
    }
}

#endif
