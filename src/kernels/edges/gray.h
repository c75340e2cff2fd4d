/* The definition of grey, for C, CUDA and OpenCL. */
#ifndef WEFT_KERNELS_EDGES_GRAY_H
#define WEFT_KERNELS_EDGES_GRAY_H

#include "kernels/edges/args.h"

INLINE u32 gray_of(u32 red, u32 green, u32 blue) {
    return (GRAY_RED * red + GRAY_GREEN * green + GRAY_BLUE * blue) >> GRAY_SHIFT;
}

INLINE u32 rgb210_level(u32 word, i32 channel) {
    return (u32)iclamp((i32)(word << (22 - 10 * channel)) >> 22, 0, 255);
}

INLINE u32 gray_of_rgb210(u32 word) {
    return gray_of(rgb210_level(word, 0), rgb210_level(word, 1), rgb210_level(word, 2));
}

/* `pixel` equals args->pixel, and is passed separately so that it can be a constant. */
INLINE u32 gray_at(const EdgesArgs *args, i32 pixel, GLOBAL const u8 *row, i32 x) {
    GLOBAL const u8 *at = row + x * pixel_bytes(pixel);
    switch (pixel) {
    case PIXEL_LUMA8:
        return at[0];
    case PIXEL_LUMA16:
        return (u32)(at[0] | at[1] << 8) >> args->shift & 255;
    case PIXEL_RGB24:
    case PIXEL_RGBA:
        return args->blue_first ? gray_of(at[2], at[1], at[0]) : gray_of(at[0], at[1], at[2]);
    case PIXEL_RGB210:
        return gray_of_rgb210(*(GLOBAL const u32 *)at);
    default:
        return args->blue_first ? gray_of(at[5], at[3], at[1]) : gray_of(at[1], at[3], at[5]);
    }
}

#endif
