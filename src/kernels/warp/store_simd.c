/* Rounding a tile to the target's depth and writing it in the target's layout. */
#include "kernels/warp/tile_simd.h"

/* One plane's part of a tile, as it lies in memory but with tight rows. */
typedef struct Packed {
    _Alignas(64) u8 bytes[TILE_PIXELS * 8];
} Packed;

INLINE vu16 word_codes(const ComposeArgs *args, const i32 *values) {
    const i32 shift = 16 - args->depth, round = 1 << shift >> 1;
    const vu16 codes = narrow_u16((load_i32(values) + round) >> shift,
                                  (load_i32(values + LANES32) + round) >> shift);
    return min_u16(codes, (vu16){0} + (u16)((1 << args->depth) - 1)) << args->value_shift;
}

/* Nothing on the 16-bit scale reaches 2^23, so these stay positive words. */
INLINE vi16 byte_codes(const i32 *values) {
    return (vi16)narrow_u16((load_i32(values) + 128) >> 8, (load_i32(values + LANES32) + 128) >> 8);
}

INLINE void pack_component(const ComposeArgs *args, const i32 *values, i32 count, u8 *codes) {
    if (args->depth == 8)
        for (i32 at = 0; at < count; at += LANES8)
            vstore(codes + at,
                   narrow_u8(byte_codes(values + at), byte_codes(values + at + LANES16)));
    else
        for (i32 at = 0; at < count; at += LANES16)
            vstore(codes + 2 * at, word_codes(args, values + at));
}

/* With constant `size` and `ways`, compilers turn this into shuffles. */
INLINE void interleave(const u8 *restrict codes, i32 size, i32 ways, i32 count, u8 *restrict to) {
    for (i32 at = 0; at < count; at++)
        for (i32 way = 0; way < ways; way++) {
            if (size == 1)
                to[at * ways + way] = codes[way * TILE_PIXELS + at];
            else
                ((u16 *)to)[at * ways + way] = ((const u16 *)codes)[way * TILE_PIXELS + at];
        }
}

INLINE void interleave_ways(const u8 *codes, i32 size, i32 ways, i32 count, u8 *to) {
    if (ways == 2)
        interleave(codes, size, 2, count, to);
    else if (ways == 3)
        interleave(codes, size, 3, count, to);
    else
        interleave(codes, size, 4, count, to);
}

INLINE void copy_rows(u8 *to, i32 stride, const u8 *from, i32 pitch, i32 bytes, i32 rows) {
    for (i32 row = 0; row < rows; row++)
        memcpy(to + (i64)row * stride, from + row * pitch, (size_t)bytes);
}

void store_tile(const ComposeArgs *args, u8 *const planes[3], const Box *pixels,
                const TileValues *values, const i32 *totals) {
    const SourceLayout layout = args->render.source;
    const i32 size = args->depth == 8 ? 1 : 2;
    Packed apart, together;
    for (i32 first = 0, ways; first < layout.components; first += ways) {
        const i32 chroma = is_chroma(layout, first), count = tile_samples(layout, chroma);
        const i32 step = args->steps[first], stride = args->strides[first];
        ways = step / size;
        i32 component = first;
        do
            pack_component(args, values->components[component], count,
                           apart.bytes + args->offsets[component] * TILE_PIXELS);
        while (++component < imin(first + ways, 3));
        if (args->has_alpha) {
            u8 *alpha = apart.bytes + args->offsets[3] * TILE_PIXELS;
            memset(alpha, 255, (size_t)size * TILE_PIXELS);
            for (i32 at = 0; totals && at < size * TILE_PIXELS; at++)
                alpha[at] = totals[at >> (size - 1)] ? 255 : 0;
        }
        if (ways > 1 && size == 1)
            interleave_ways(apart.bytes, 1, ways, count, together.bytes);
        else if (ways > 1)
            interleave_ways(apart.bytes, 2, ways, count, together.bytes);
        const u8 *from = ways > 1 ? together.bytes : apart.bytes;
        const i32 shift_x = chroma ? layout.shift_x : 0, shift_y = chroma ? layout.shift_y : 0;
        const i32 pitch = tile_width(layout, chroma) * step;
        const i32 bytes = ((pixels->width + shift_x) >> shift_x) * step;
        const i32 rows = (pixels->height + shift_y) >> shift_y;
        u8 *to =
            planes[first] + (i64)(pixels->y >> shift_y) * stride + (pixels->x >> shift_x) * step;
        if (bytes == TILE)
            copy_rows(to, stride, from, pitch, TILE, rows);
        else if (bytes == TILE / 2)
            copy_rows(to, stride, from, pitch, TILE / 2, rows);
        else
            copy_rows(to, stride, from, pitch, bytes, rows);
    }
}
