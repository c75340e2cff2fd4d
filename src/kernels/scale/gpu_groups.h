/* The GPU's fast paths. A thread makes a group of target units from whole words in registers.
 * Layout and factor are constants in each kernel, so every loop here unrolls to plain arithmetic.
 */
#ifndef WEFT_KERNELS_SCALE_GPU_GROUPS_H
#define WEFT_KERNELS_SCALE_GPU_GROUPS_H

#include "kernels/gpu.h"
#include "kernels/scale/gpu_alpha.h"
#include "kernels/scale/unit.h"

enum { GROUP_WORDS = 6, MAX_FAST_FACTOR = 4, MARGIN_WORDS = 2 };

INLINE void pack_group(ScaleLayout layout, i32 bytes, const u32 *values, u32 *words) {
    UNROLL
    for (i32 at = 0; at < bytes / 4; at++)
        words[at] =
            layout.sample_bytes == 2
                ? values[2 * at] | values[2 * at + 1] << 16
                : pick_bytes(pick_bytes(values[4 * at], values[4 * at + 1], 0x51),
                             pick_bytes(values[4 * at + 2], values[4 * at + 3], 0x51), 0x5410);
}

INLINE void store_group(GLOBAL u8 *to, i32 bytes, const u32 *words) {
    if (bytes == 16)
        store16(to, words4(words[0], words[1], words[2], words[3]));
    UNROLL
    for (i32 at = 0; at < bytes / 4 && bytes != 16; at += 2)
        store8(to + 4 * at, words2(words[at], words[at + 1]));
}

INLINE u32 sample_in(const u32 *words, ScaleLayout layout, i32 shift, i32 index) {
    if (layout.sample_bytes == 1)
        return words[index / 4] >> 8 * (index % 4) & 255;
    return (words[index / 2] >> 16 * (index % 2) & 65535) >> shift;
}

/* Adds the taps to `sum`. Taps in the same word take a single instruction. */
INLINE u32 add_taps(const u32 *words, ScaleLayout layout, i32 shift, Taps taps, u32 unit, u32 sum) {
    u32 weights = 0;
    UNROLL
    for (i32 tap = 0; tap < taps.count; tap++) {
        const i32 index = taps.first + tap * taps.spacing;
        const u32 weight = tap ? unit : unit * (u32)taps.first_weight;
        weights |= weight << 8 * (index % 4);
        if (layout.sample_bytes == 2) {
            sum += weight * sample_in(words, layout, shift, index);
        } else if (tap + 1 == taps.count || (index + taps.spacing) / 4 != index / 4) {
            sum = dot4(words[index / 4], weights, sum);
            weights = 0;
        }
    }
    return sum;
}

/* Returns whether any pixel in these words is not opaque, so that the alpha rule matters. */
INLINE bool is_translucent(const ScaleArgs *args, ScaleLayout layout, const u32 *words, i32 count) {
    u32 common = ~0u;
    UNROLL
    for (i32 at = layout.sample_bytes - 1; at < count; at += layout.sample_bytes)
        common &= words[at];
    return layout.channels == 4 && !is_packed_422(layout) && args->alpha != ALPHA_PLAIN &&
           common < (layout.sample_bytes == 1 ? 0xff000000u : 0xffff0000u);
}

/* Computes a 16-bit RGBA sample by the alpha rule. Its rows of taps are `pitch` words apart. */
INLINE u32 weigh_by_alpha(const ScaleArgs *args, ScaleLayout layout, const u32 *words, i32 pitch,
                          Taps across, Taps down) {
    const i32 channel = across.first % 4;
    u64 sum = 0;
    u32 total = 0;
    UNROLL
    for (i32 tap = 0; tap < across.count * down.count; tap++) {
        const i32 i = tap % across.count, j = tap / across.count;
        const u32 *row = words + (down.first + j * down.spacing) * pitch;
        const i32 index = across.first + i * across.spacing;
        u32 weight = (u32)((i ? 1 : across.first_weight) * (j ? 1 : down.first_weight));
        if (channel != ALPHA_CHANNEL)
            weight *= (u32)alpha_weight(args->alpha, (i32)sample_in(row, layout, 0, index | 3));
        sum += (u64)weight * sample_in(row, layout, 0, index);
        total += weight;
    }
    return (u32)resolve(args, layout, channel, (i64)sum, total);
}

/* Divides a sum by its total weight. An 8-bit result is returned in byte 1, where it already is if
 * the weights total 256. */
INLINE u32 plain_value(const ScaleArgs *args, ScaleLayout layout, u32 sum, u32 total) {
    if (layout.sample_bytes == 2)
        return sum / total << args->shift;
    return total == 256 ? sum : sum * ((65535 + total) / total) >> 8;
}

INLINE void scale_by_units(GLOBAL const u8 *source, GLOBAL u8 *target, const ScaleArgs *args,
                           ScaleLayout layout, i32 first, i32 count, i32 y) {
#ifndef HAVE_PTX
    layout = args->layout; /* With a constant here, PoCL 6.0's compiler aborts. */
#endif
    for (i32 x = first; x < imin(first + count, unit_count(layout, args->target_width)); x++)
        scale_unit(source, target, args, layout, x, y);
}

INLINE void downscale_group(GLOBAL const u8 *source, GLOBAL u8 *target, const ScaleArgs *args,
                            ScaleLayout layout, i32 factor) {
    const i32 bytes = scale_group_bytes(layout, factor), units = bytes / unit_bytes(layout);
    const i32 pitch = bytes * factor / 4, group = GLOBAL_X, y = GLOBAL_Y;
    if ((group + 1) * units > whole_units(args, layout, factor) ||
        (y + 1) * factor > args->source_height) {
        if (y < args->target_height)
            scale_by_units(source, target, args, layout, group * units, units, y);
        return;
    }
    u32 words[MAX_FAST_FACTOR * MAX_FAST_FACTOR * GROUP_WORDS], values[4 * GROUP_WORDS];
    UNROLL
    for (i32 row = 0; row < factor; row++)
        load_words(source + (i64)(y * factor + row) * args->source_stride + group * 4 * pitch,
                   pitch, words + row * pitch);
    const u32 count = (u32)(factor * factor);
    const u32 unit = layout.sample_bytes == 1 && factor != 3 ? 256 / count : 1;
    const Taps down = {0, 1, factor, 1};
    GLOBAL u8 *to = target + (i64)y * args->target_stride + group * bytes;
    u32 packed[GROUP_WORDS];
    const bool by_alpha = is_translucent(args, layout, words, factor * pitch);
    if (by_alpha && layout.sample_bytes == 1) {
        UNROLL
        for (i32 x = 0; x < units; x++)
            packed[x] = downscale_by_alpha(args, words + x * factor, pitch, factor);
        store_group(to, bytes, packed);
        return;
    }
    if (by_alpha) {
        UNROLL
        for (i32 index = 0; index < bytes / layout.sample_bytes; index++) {
            const Taps across = {first_tap(layout, factor, index), 4, factor, 1};
            values[index] = weigh_by_alpha(args, layout, words, pitch, across, down);
        }
    } else {
        UNROLL
        for (i32 index = 0; index < bytes / layout.sample_bytes; index++) {
            const Taps across = {first_tap(layout, factor, index), tap_distance(layout, index),
                                 factor, 1};
            u32 sum = args->nearest ? count / 2 * unit : 0;
            UNROLL
            for (i32 row = 0; row < factor; row++)
                sum = add_taps(words + row * pitch, layout, args->shift, across, unit, sum);
            values[index] = plain_value(args, layout, sum, count * unit);
        }
    }
    pack_group(layout, bytes, values, packed);
    store_group(to, bytes, packed);
}

/* Reads a word that may lie outside the source row. */
INLINE u32 margin_word(GLOBAL const u8 *row, const ScaleArgs *args, ScaleLayout layout, i32 at,
                       bool is_inside) {
    if (unit_bytes(layout) % 4 == 0 && !is_packed_422(layout))
        return load4(row + byte_inside_row(args, layout, at));
    if (is_inside)
        return load4(row + at);
    u32 word = 0;
    UNROLL
    for (i32 byte = 0; byte < 4; byte++)
        word |= (u32)row[byte_inside_row(args, layout, at + byte)] << 8 * byte;
    return word;
}

/* Computes the two target rows that lie between two source rows, whose words are `pitch` apart. */
INLINE void upscale_pair(const ScaleArgs *args, ScaleLayout layout, const u32 *words, i32 pitch,
                         i32 margin, bool by_alpha, u32 packed[2][GROUP_WORDS]) {
    const i32 bytes = scale_group_bytes(layout, 0), before = 4 * margin / layout.sample_bytes;
    const u32 unit = layout.sample_bytes == 1 ? 16 : 1, bias = args->nearest ? 2 * unit : 0;
    if (by_alpha && layout.sample_bytes == 1) {
        UNROLL
        for (i32 x = 0; x < bytes / 4; x++) {
            packed[0][x] = upscale_by_alpha(args, words, words + pitch, x);
            packed[1][x] = upscale_by_alpha(args, words + pitch, words, x);
        }
        return;
    }
    u32 values[2][4 * GROUP_WORDS];
    if (by_alpha) {
        UNROLL
        for (i32 at = 0; at < 2 * bytes / layout.sample_bytes; at++) {
            const i32 index = at / 2, near = near_tap(layout, index);
            const Taps across = {before + near, far_tap(layout, index) - near, 2, 3};
            const Taps down = {at % 2, 1 - 2 * (at % 2), 2, 3};
            values[at % 2][index] = weigh_by_alpha(args, layout, words, pitch, across, down);
        }
    } else {
        UNROLL
        for (i32 index = 0; index < bytes / layout.sample_bytes; index++) {
            const i32 near = near_tap(layout, index);
            const Taps across = {before + near, far_tap(layout, index) - near, 2, 3};
            const u32 above = add_taps(words, layout, args->shift, across, unit, bias);
            const u32 below = add_taps(words + pitch, layout, args->shift, across, unit, bias);
            values[0][index] = plain_value(args, layout, 3 * above + below, 16 * unit);
            values[1][index] = plain_value(args, layout, above + 3 * below, 16 * unit);
        }
    }
    pack_group(layout, bytes, values[0], packed[0]);
    pack_group(layout, bytes, values[1], packed[1]);
}

/* Computes and stores a thread's pairs of rows, the first of which is row `first` of the target. */
INLINE void upscale_pairs(GLOBAL u8 *column, const ScaleArgs *args, ScaleLayout layout,
                          const u32 *words, i32 pitch, i32 margin, i32 first, bool by_alpha) {
    UNROLL
    for (i32 pair = 0; pair < scale_group_pairs(layout); pair++) {
        u32 packed[2][GROUP_WORDS];
        upscale_pair(args, layout, words + pair * pitch, pitch, margin, by_alpha, packed);
        UNROLL
        for (i32 row = 0; row < 2; row++) {
            const i32 line = first + 2 * pair + row;
            if ((u32)line < (u32)args->target_height)
                store_group(column + (i64)line * args->target_stride, scale_group_bytes(layout, 0),
                            packed[row]);
        }
    }
}

INLINE void upscale_group(GLOBAL const u8 *source, GLOBAL u8 *target, const ScaleArgs *args,
                          ScaleLayout layout) {
    const i32 bytes = scale_group_bytes(layout, 0), units = bytes / unit_bytes(layout);
    const i32 margin = (unit_bytes(layout) + 3) / 4, pitch = bytes / 8 + 2 * margin;
    const i32 pairs = scale_group_pairs(layout);
    const i32 group = GLOBAL_X, y = GLOBAL_Y * pairs, start = group * bytes / 2;
    if ((group + 1) * units > args->target_width >> is_packed_422(layout) ||
        2 * y > args->target_height) {
        for (i32 row = imax(2 * y - 1, 0); row < imin(2 * (y + pairs) - 1, args->target_height);
             row++)
            scale_by_units(source, target, args, layout, group * units, units, row);
        return;
    }
    const i32 whole_bytes = (args->source_width >> is_packed_422(layout)) * unit_bytes(layout);
    u32 words[(SCALE_MAX_PAIRS + 1) * (GROUP_WORDS / 2 + 2 * MARGIN_WORDS)];
    UNROLL
    for (i32 row = 0; row <= pairs; row++) {
        GLOBAL const u8 *line =
            source + (i64)iclamp(y - 1 + row, 0, args->source_height - 1) * args->source_stride;
        load_words(line + start, bytes / 8, words + row * pitch + margin);
        UNROLL
        for (i32 word = 0; word < margin; word++) {
            const i32 after = start + bytes / 2 + 4 * word;
            words[row * pitch + word] =
                margin_word(line, args, layout, start + 4 * (word - margin), group > 0);
            words[(row + 1) * pitch - margin + word] =
                margin_word(line, args, layout, after, after + 4 <= whole_bytes);
        }
    }
    /* With one test for all pairs, each shares the work on a source row with the next. */
    if (is_translucent(args, layout, words, (pairs + 1) * pitch))
        upscale_pairs(target + group * bytes, args, layout, words, pitch, margin, 2 * y - 1, true);
    else
        upscale_pairs(target + group * bytes, args, layout, words, pitch, margin, 2 * y - 1, false);
}

/* The box's corner and its sides are multiples of 8. */
INLINE u32 sum_bytes(GLOBAL const u8 *corner, i32 stride, i32 width, i32 height) {
    u32 sum = 0;
    for (i32 y = 0; y < height; y += 8)
        for (i32 x = 0; x < width; x += 8) {
            UNROLL
            for (i32 row = 0; row < 8; row++) {
                const uint2 eight = load8(corner + (i64)(y + row) * stride + x);
                sum = dot4(eight.x, 0x01010101, dot4(eight.y, 0x01010101, sum));
            }
        }
    return sum;
}

/* Computes one pixel for any factor, reading each tap once for all channels. */
INLINE void downscale_pixel(GLOBAL const u8 *source, GLOBAL u8 *target, const ScaleArgs *args,
                            ScaleLayout layout) {
    const i32 x = GLOBAL_X, y = GLOBAL_Y, bytes = unit_bytes(layout);
    if (x >= args->target_width || y >= args->target_height)
        return;
    const Taps across = taps_at(args->factor, x, args->source_width, false);
    const Taps down = taps_at(args->factor, y, args->source_height, false);
    const bool by_alpha = layout.channels == 4 && args->alpha != ALPHA_PLAIN;
    u64 sums[4] = {0, 0, 0, 0};
    u32 weights = 0;
    const bool by_words = bytes == 1 && (across.first | across.count | down.count) % 8 == 0;
    if (by_words) {
        sums[0] = sum_bytes(source + (i64)down.first * args->source_stride + across.first,
                            args->source_stride, across.count, down.count);
        weights = (u32)(across.count * down.count);
    }
    for (i32 j = 0; j < down.count && !by_words; j++) {
        GLOBAL const u8 *tap =
            source + (i64)(down.first + j) * args->source_stride + (i64)across.first * bytes;
        for (i32 i = 0; i < across.count; i++, tap += bytes) {
            u32 words[2], samples[4] = {0, 0, 0, 0};
            if (bytes % 4 == 0)
                load_words(tap, bytes / 4, words);
            UNROLL
            for (i32 channel = 0; channel < layout.channels; channel++)
                samples[channel] = bytes % 4 ? (u32)read_channel(tap, layout, args->shift, channel)
                                             : sample_in(words, layout, args->shift, channel);
            const u32 weight =
                by_alpha ? (u32)alpha_weight(args->alpha, (i32)samples[ALPHA_CHANNEL]) : 1;
            weights += weight;
            UNROLL
            for (i32 channel = 0; channel < layout.channels; channel++)
                sums[channel] += samples[channel] * (channel == ALPHA_CHANNEL ? 1 : weight);
        }
    }
    GLOBAL u8 *unit = target + (i64)y * args->target_stride + (i64)x * bytes;
    UNROLL
    for (i32 channel = 0; channel < layout.channels; channel++)
        write_channel(
            unit, layout, args->shift, channel,
            resolve(args, layout, channel, (i64)sums[channel],
                    channel == ALPHA_CHANNEL ? (u32)(across.count * down.count) : weights));
}

#endif
