/* A rig's photometry on one pixel: the definition, shared by scalar C and the GPU. */
#ifndef WEFT_KERNELS_WARP_RELIGHT_H
#define WEFT_KERNELS_WARP_RELIGHT_H

#include "kernels/warp/args.h"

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
