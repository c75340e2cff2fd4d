/* The definition of scaling, one target unit at a time. It is the whole scalar kernel, and the fast
 * paths use it for partial blocks at the edges. */
#ifndef WEFT_KERNELS_SCALE_UNIT_H
#define WEFT_KERNELS_SCALE_UNIT_H

#include "kernels/scale/args.h"

/* Along one axis, tap t is at first + t * spacing. Every tap but the first has a weight of 1. */
typedef struct Taps {
    i32 first, spacing, count, first_weight;
} Taps;

INLINE Taps taps_at(i32 factor, i32 position, i32 source_length, bool wrap) {
    if (factor) {
        const Taps block = {position * factor, 1, imin(factor, source_length - position * factor),
                            1};
        return block;
    }
    const i32 near = position / 2;
    i32 far = position & 1 ? near + 1 : near - 1;
    if (far < 0 || far == source_length)
        far = wrap ? source_length - 1 - near : near;
    const Taps pair = {near, far - near, 2, 3};
    return pair;
}

INLINE i32 full_alpha(ScaleLayout layout) {
    return layout.packing == PACKING_RGB210 ? 1 : (1 << 8 * layout.sample_bytes) - 1;
}

INLINE i32 rgb210_channel(u32 word, i32 channel) {
    return channel == ALPHA_CHANNEL ? (i32)(word >> 31) : (i32)(word << (22 - 10 * channel)) >> 22;
}

INLINE u32 rgb210_bits(i32 value, i32 channel) {
    return channel == ALPHA_CHANNEL ? (u32)value << 31 : ((u32)value & 1023) << 10 * channel;
}

INLINE i32 read_channel(GLOBAL const u8 *unit, ScaleLayout layout, i32 shift, i32 channel) {
    if (layout.packing == PACKING_RGB210)
        return rgb210_channel(*(GLOBAL const u32 *)unit, channel);
    return layout.sample_bytes == 1 ? unit[channel] : ((GLOBAL const u16 *)unit)[channel] >> shift;
}

INLINE void write_channel(GLOBAL u8 *unit, ScaleLayout layout, i32 shift, i32 channel, i32 value) {
    if (layout.sample_bytes == 1)
        unit[channel] = (u8)value;
    else
        ((GLOBAL u16 *)unit)[channel] = (u16)(value << shift);
}

/* Returns the factor by which a tap's alpha multiplies the weight of its colour. */
INLINE i32 alpha_weight(i32 rule, i32 alpha) {
    return rule == ALPHA_WEIGHTED ? alpha : (rule != ALPHA_MASK || alpha > 0);
}

/* Computes a channel's value from the weighted sum of its taps and the sum of the weights. */
INLINE i32 resolve(const ScaleArgs *args, ScaleLayout layout, i32 channel, i64 sum, u32 weight) {
    if (channel == ALPHA_CHANNEL && args->alpha == ALPHA_MASK)
        return sum ? full_alpha(layout) : 0;
    if (channel == ALPHA_CHANNEL && args->alpha == ALPHA_STRICT)
        return sum == (i64)weight * full_alpha(layout) ? full_alpha(layout) : 0;
    if (!weight)
        return 0;
    const i32 size =
        (i32)(((u64)(sum < 0 ? -sum : sum) + (args->nearest ? weight / 2 : 0)) / weight);
    return sum < 0 ? -size : size;
}

INLINE i32 scale_channel(GLOBAL const u8 *source, const ScaleArgs *args, ScaleLayout layout, i32 x,
                         i32 y, i32 channel) {
    i32 step = unit_bytes(layout), length = unit_count(layout, args->source_width);
    if (is_packed_luma(layout, channel)) {
        x = imin(2 * x + channel / 2, args->target_width - 1);
        channel &= 1;
        step = 2;
        length = args->source_width;
    }
    const Taps across = taps_at(args->factor, x, length, args->wrap);
    const Taps down = taps_at(args->factor, y, args->source_height, false);
    const bool by_alpha = args->alpha != ALPHA_PLAIN && channel != ALPHA_CHANNEL;
    i64 sum = 0;
    u32 total = 0;
    for (i32 j = 0; j < down.count; j++) {
        GLOBAL const u8 *row = source + (i64)(down.first + j * down.spacing) * args->source_stride;
        for (i32 i = 0; i < across.count; i++) {
            GLOBAL const u8 *tap = row + (i64)(across.first + i * across.spacing) * step;
            i32 weight = (j ? 1 : down.first_weight) * (i ? 1 : across.first_weight);
            if (by_alpha)
                weight *= alpha_weight(args->alpha, read_channel(tap, layout, 0, ALPHA_CHANNEL));
            sum += (i64)weight * read_channel(tap, layout, args->shift, channel);
            total += (u32)weight;
        }
    }
    return resolve(args, layout, channel, sum, total);
}

INLINE void scale_unit(GLOBAL const u8 *source, GLOBAL u8 *target, const ScaleArgs *args,
                       ScaleLayout layout, i32 x, i32 y) {
    GLOBAL u8 *unit = target + (i64)y * args->target_stride + (i64)x * unit_bytes(layout);
    u32 rgb210 = 0;
    for (i32 channel = 0; channel < layout.channels; channel++) {
        const i32 value = scale_channel(source, args, layout, x, y, channel);
        if (layout.packing == PACKING_RGB210)
            rgb210 |= rgb210_bits(value, channel);
        else
            write_channel(unit, layout, args->shift, channel, value);
    }
    if (layout.packing == PACKING_RGB210)
        *(GLOBAL u32 *)unit = rgb210;
}

#endif
