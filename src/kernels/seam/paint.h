/* Defines, for every device, the conversion of pixels to cells and the painting of masks and
 * composites. */
#ifndef WEFT_KERNELS_SEAM_PAINT_H
#define WEFT_KERNELS_SEAM_PAINT_H

#include "kernels/seam/args.h"

/* Converts to JPEG's Y'CbCr. A pixel counts as covered if its alpha is at least a half. */
INLINE u32 cell_of_rgba(u32 rgba) {
    const i32 red = (i32)(rgba & 255), green = (i32)(rgba >> 8 & 255),
              blue = (i32)(rgba >> 16 & 255);
    const u32 luma = (u32)(77 * red + 150 * green + 29 * blue + 128) >> 8;
    const u32 first = (u32)(128 * blue - 43 * red - 85 * green + 32895) >> 8;
    const u32 second = (u32)(128 * red - 107 * green - 21 * blue + 32895) >> 8;
    return luma | first << 8 | second << 16 | (rgba >> 31 ? 255u << 24 : 0);
}

/* Converts a column of the grid, which may lie one step outside it, to a column of the layer. */
INLINE i32 layer_column(const PaintArgs args, i32 x) {
    return args.wraps ? (x - args.left + 2 * args.width) % args.width : x - args.left;
}

INLINE u8 field_at(const PaintArgs args, GLOBAL const u8 *field, i32 x, i32 y) {
    const i32 column = layer_column(args, x), row = y - args.top;
    return (u32)column < (u32)args.layer_width && (u32)row < (u32)args.layer_height
               ? field[(i64)row * args.layer_width + column]
               : 0;
}

INLINE bool is_border(const PaintArgs args, GLOBAL const u8 *coverage, i32 x, i32 y) {
    bool is_inner = true;
    for (i32 at = 0; at < 9; at++)
        if (at % 2 || args.mode == PAINT_BORDER8)
            is_inner &= field_at(args, coverage, x + at % 3 - 1, y + at / 3 - 1) != 0;
    return field_at(args, coverage, x, y) && !is_inner;
}

INLINE void paint_pixel(const PaintArgs args, GLOBAL const u8 *field, GLOBAL const u8 *source,
                        GLOBAL u8 *target, i32 x, i32 y) {
    GLOBAL u8 *to = target + (i64)y * args.target_stride + (i64)x * args.pixel_bytes;
    if (args.mode != PAINT_OWNED) {
        *to = args.mode == PAINT_VALUES ? field_at(args, field, x, y)
                                        : (u8)(255 * is_border(args, field, x, y));
        return;
    }
    const bool is_owned = ((GLOBAL const u16 *)field)[(i64)y * args.width + x] == args.layer;
    const i64 from = (i64)(y - args.top + args.source_top) * args.source_stride +
                     (i64)(layer_column(args, x) + args.source_left) * args.pixel_bytes;
    for (i32 byte = 0; byte < args.pixel_bytes && (is_owned || !args.layer); byte++)
        to[byte] = is_owned ? source[from + byte] : 0;
}

#endif
