/* What a probe's sums become: the definition, shared by every device. */
#ifndef WEFT_KERNELS_WARP_PROBE_H
#define WEFT_KERNELS_WARP_PROBE_H

#include "kernels/warp/color.h"
#include "kernels/warp/sample.h"

/* On a GPU, neighbouring threads read neighbouring columns of one square, two each at most. */
enum { PROBE_LANES = (1 << LARGEST_PROBE_LOG2) / 2, PROBES_A_GROUP = 32 };

/* The probe's square, in a component's own samples. */
INLINE Box probe_box(const SourceLayout layout, const Probe probe, i32 component) {
    const i32 shift_x = component ? layout.shift_x : 0, shift_y = component ? layout.shift_y : 0;
    const Box box = {probe.x >> shift_x, probe.y >> shift_y, 1 << probe.size_log2 >> shift_x,
                     1 << probe.size_log2 >> shift_y};
    return box;
}

INLINE GLOBAL const u8 *probe_corner(const SourceLayout layout, GLOBAL const u8 *frames,
                                     GLOBAL const WarpCamera *camera, const Probe probe,
                                     i32 component) {
    const Box box = probe_box(layout, probe, component);
    return frames + camera->components[component] + (i64)box.y * camera->strides[component] +
           box.x * layout.steps[component > 0];
}

/* Adds up every `lanes`th column of the square, starting from column `lane`. */
INLINE u32 probe_sum(const SourceLayout layout, GLOBAL const u8 *frames,
                     GLOBAL const WarpCamera *camera, const Probe probe, i32 component, i32 lane,
                     i32 lanes) {
    const Box box = probe_box(layout, probe, component);
    const i32 stride = camera->strides[component], step = layout.steps[component > 0];
    GLOBAL const u8 *corner = probe_corner(layout, frames, camera, probe, component);
    u32 sum = 0;
    for (i32 x = lane; x < box.width; x += lanes)
        for (i32 y = 0; y < box.height; y++)
            sum += read_sample(layout, corner + (i64)y * stride + x * step);
    return sum;
}

/* A component's mean on the 16-bit scale. */
INLINE i32 probe_mean(const SourceLayout layout, i32 size_log2, i32 component, u32 sum) {
    const i32 bits = 2 * size_log2 - (component ? layout.shift_x + layout.shift_y : 0);
    return imin((i32)(sum << (16 - layout.bits) >> bits), 65535);
}

INLINE i32 probe_level(GLOBAL const WarpCamera *camera, const Probe probe) {
    const float middle = (float)((1 << probe.size_log2) - 1) * 0.5f;
    return level_at(&camera->color,
                    level_place((float)probe.x + middle, real_inverse((float)camera->widths[0])),
                    level_place((float)probe.y + middle, real_inverse((float)camera->heights[0])));
}

/* A probe's four words of colour, and the seam finder's four bytes. */
typedef struct Reading {
    Integers words[2], cell;
} Reading;

INLINE Integers as_byte(Floats value) {
    return to_integers(floats_clamp(value + 0.5f, 0, 255));
}

INLINE Integers join_words(Integers low, Integers high) {
    return low | (Integers)((Unsigned)high << 16);
}

INLINE Reading raw_reading(const Integers means[3]) {
    const Reading reading = {{join_words(means[0] >> 1, means[1] >> 1), means[2] >> 1}, means[0]};
    return reading;
}

/* `penalty` is what a seam pays here, up to MOST_PENALTY. The means are overwritten. */
INLINE Reading reading_by_fields(GLOBAL const CameraColor *camera, const SourceLayout layout,
                                 Fields fields, Integers penalty, Integers means[3]) {
    EACH_BAND fields.of[FIELD_BANDS + band] = floats_of(0);
    const Floats peak =
        correct_pixel(camera, layout, &fields, shoulder_knee(camera, camera->shoulder), means);
    EACH_BAND means[band] = integers_clamp(means[band], 0, 65535);
    const Floats gain = fields.of[FIELD_GAIN] + fields.of[FIELD_SLOPE] * peak;
    const Integers exposure = as_byte(peak * camera->inverse_white * 255.0f) |
                              as_byte(gain * (float)PROBED_GAIN_ONE) << 8;
    Reading reading = {
        {join_words(means[0] >> 1, means[1] >> 1), join_words(means[2] >> 1, exposure)}, penalty};
    if (!layout.shift_x && camera->is_rgb) {
        const Integers luma = (77 * means[0] + 150 * means[1] + 29 * means[2]) >> 8, red = means[0];
        means[0] = luma;
        means[1] = (means[2] - luma + 65536) >> 1;
        means[2] = (red - luma + 65536) >> 1;
    }
    reading.cell =
        join_words(means[0] >> 8 | means[1] >> 8 << 8, means[2] >> 8 | (255 - 2 * penalty) << 8);
    return reading;
}

INLINE Reading corrected_reading(GLOBAL const CameraColor *camera, const SourceLayout layout,
                                 const TableGains table, Integers penalty, Integers means[3]) {
    Fields fields;
    find_gain_fields(camera, table, &fields);
    return reading_by_fields(camera, layout, fields, penalty, means);
}

INLINE void probe_write(const ProbeArgs args, u32 cell, u32 first, u32 second, u32 bytes,
                        GLOBAL i16 *colors, GLOBAL u32 *cells) {
    ((GLOBAL u64 *)colors)[cell] = first | (u64)second << 32;
    if (!args.raw)
        cells[cell] = bytes;
}

#ifndef VECTOR_BYTES
INLINE void probe_store(const ProbeArgs args, GLOBAL const WarpCamera *camera, const Probe probe,
                        const u32 sums[3], GLOBAL i16 *colors, GLOBAL u32 *cells) {
    GLOBAL const CameraColor *color = &camera->color;
    i32 means[3];
    TableGains table;
    UNROLL
    for (i32 component = 0; component < 3; component++) {
        means[component] = probe_mean(args.source, probe.size_log2, component, sums[component]);
        table.radial[component] = radial_at(color, probe.radius, component);
    }
    table.level = probe_level(camera, probe);
    const Reading reading =
        args.raw ? raw_reading(means)
                 : corrected_reading(color, args.source, table,
                                     probe.depth == BENT_OUT ? MOST_PENALTY
                                                             : radial_at(color, probe.radius, 3),
                                     means);
    probe_write(args, probe.cell, (u32)reading.words[0], (u32)reading.words[1], (u32)reading.cell,
                colors, cells);
}
#endif

#endif
