/* The definition of conversion, one target pixel at a time. Scalar C and the GPU share it. */
#ifndef WEFT_KERNELS_CONVERT_PIXEL_H
#define WEFT_KERNELS_CONVERT_PIXEL_H

#include "base/mipi.h"
#include "kernels/convert/args.h"

typedef struct Planes {
    GLOBAL u8 *of[CONVERT_COMPONENTS];
} Planes;

INLINE GLOBAL u8 *sample_address(const Planes *planes, const ConvertSide *side, i32 component,
                                 i32 x, i32 y) {
    const ConvertComponent at = side->components[component];
    return planes->of[component] + (i64)y * at.stride + (i64)(x * at.step + at.offset);
}

INLINE i32 read_sample(const Planes *planes, const ConvertSide *side, i32 component, i32 x, i32 y) {
    GLOBAL const u8 *at = sample_address(planes, side, component, x, y);
    if (side->sample_bytes == 1)
        return *at;
    if (side->sample_bytes == 2)
        return *(GLOBAL const u16 *)at >> side->shift & side->maximum;
    const u32 word = *(GLOBAL const u32 *)at;
    return component == CONVERT_ALPHA ? (i32)(word >> 31) * 255
                                      : (i32)(word << (22 - 10 * component)) >> 22;
}

INLINE i32 axis_weight(ConvertAxis axis, i32 position, i32 tap) {
    return (i32)((position & 1 ? axis.odd : axis.even) >> 8 * tap & 255);
}

INLINE i32 axis_tap(ConvertAxis axis, i32 position, i32 tap, i32 length) {
    return iclamp(((position << axis.down) >> axis.up) + tap - 1, 0, length - 1);
}

/* Returns 16 times the value of source component `from` at a sample of target component `to`. */
INLINE i32 resample(const Planes *source, const ConvertArgs *args, i32 from, i32 to, i32 x, i32 y) {
    const ConvertFilter filter = args->filters[is_chroma(to)][is_chroma(from)];
    const i32 width = component_width(&args->source, from, args->width);
    const i32 height = component_height(&args->source, from, args->height);
    i32 sum = 0;
    for (i32 j = 0; j < 3; j++)
        for (i32 i = 0; i < 3 && axis_weight(filter.y, y, j); i++) {
            const i32 weight = axis_weight(filter.x, x, i) * axis_weight(filter.y, y, j);
            if (weight)
                sum += weight * read_sample(source, &args->source, from,
                                            axis_tap(filter.x, x, i, width),
                                            axis_tap(filter.y, y, j, height));
        }
    return sum;
}

INLINE float unfused_product(float a, float b) {
#ifdef HAVE_PTX
    asm("mul.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a * b;
#endif
}

/* Adding this to a float of magnitude under 2^22 leaves the nearest integer in the low bits, with
 * ties rounded to even. */
#define ROUNDER 12582912.0f
enum { ROUNDER_BITS = 0x4b400000 };

typedef union FloatBits {
    float value;
    i32 bits;
} FloatBits;

INLINE i32 round_to_even(float value) {
    const FloatBits shifted = {value + ROUNDER};
    return shifted.bits - ROUNDER_BITS;
}

INLINE i32 convert_sample(const Planes *source, const ConvertArgs *args, i32 to, i32 x, i32 y) {
    if (to == CONVERT_ALPHA) {
        if (args->source.component_count <= CONVERT_ALPHA)
            return args->target.maximum;
        const i32 alpha = read_sample(source, &args->source, CONVERT_ALPHA, x, y);
        return args->target.sample_bytes == 4
                   ? alpha
                   : round_to_even(unfused_product((float)alpha, args->alpha_gain));
    }
    float value = args->matrix[to][3];
    for (i32 from = 0; from < 3; from++)
        if (args->matrix[to][from] != 0)
            value += unfused_product(args->matrix[to][from],
                                     (float)resample(source, args, from, to, x, y));
    return round_to_even(value);
}

/* Writes the pixel's samples. The first pixel of a block also writes that block's subsampled
 * chroma. */
INLINE void convert_pixel(const Planes *source, const Planes *target, const ConvertArgs *args,
                          i32 x, i32 y) {
    const ConvertSide *side = &args->target;
    u32 rgb210 = 0;
    for (i32 to = 0; to < CONVERT_COMPONENTS; to++) {
        const i32 shift_x = is_chroma(to) ? side->chroma_shift_x : 0;
        const i32 shift_y = is_chroma(to) ? side->chroma_shift_y : 0;
        if (to >= side->component_count || (x & shift_x) || (y & shift_y))
            continue;
        const i32 value = convert_sample(source, args, to, x >> shift_x, y >> shift_y);
        GLOBAL u8 *at = sample_address(target, side, to, x >> shift_x, y >> shift_y);
        if (side->sample_bytes == 1)
            *at = (u8)iclamp(value, 0, 255);
        else if (side->sample_bytes == 2)
            *(GLOBAL u16 *)at = (u16)(iclamp(value, 0, side->maximum) << side->shift);
        else if (to == CONVERT_ALPHA)
            *(GLOBAL u32 *)at = rgb210 | (u32)(value > 0) << 31;
        else
            rgb210 |= ((u32)iclamp(value, -512, 511) & 1023) << 10 * to;
        if (to == 0 && is_packed_yuv(side) && x == args->width - 1 && !(x & 1))
            at[2] = at[0];
    }
}

INLINE void unpack_sample(GLOBAL const u8 *source, GLOBAL u8 *target, const UnpackArgs *args, i32 x,
                          i32 y) {
    ((GLOBAL u16 *)(target + (i64)y * args->target_stride))[x] =
        (u16)mipi_sample(source + (i64)y * args->source_stride, x, args->bits);
}

#endif
