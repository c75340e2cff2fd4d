/* Loads a tile of a sensor that has every colour in each pixel, and so needs no demosaicing. */
#ifndef WEFT_KERNELS_DEMOSAIC_FULL_COLOUR_H
#define WEFT_KERNELS_DEMOSAIC_FULL_COLOUR_H

#include "kernels/demosaic/develop.h"

/* The mosaic's plane is filled too, since clipping is judged from it. */
INLINE void load_pixel(Tile tile, const DemosaicArgs *args, GLOBAL const u16 *row, i32 x, i32 y) {
    GLOBAL const u16 *pixel = row + (i64)3 * mirrored(tile.source_x + x, args->width);
    LOCAL u16 *to = tile.planes + plane_index(PLANE_MOSAIC, x, y);
    to[0] = pixel[(x & 1) + (y & 1)];
    to[plane_index(PLANE_RED, 0, 0)] = levelled(pixel[0], args->levels[0]);
    to[plane_index(PLANE_GREEN, 0, 0)] = levelled(pixel[1], args->levels[1]);
    to[plane_index(PLANE_BLUE, 0, 0)] = levelled(pixel[2], args->levels[3]);
}

INLINE void load_full_colour(Tile tile, const DemosaicArgs *args, GLOBAL const u8 *source) {
    EACH_ROW(y, tile.top - tile.halo, tile.top + tile.height + tile.halo - 1) {
        GLOBAL const u8 *row =
            source + (i64)mirrored(tile.source_y + y, args->height) * args->source_stride;
        EACH_COLUMN(column, 0, (tile.left + tile.width + tile.halo - 1) >> 1) {
            for (i32 x = 2 * column; x < 2 * (column + LANE_COUNT); x++)
                load_pixel(tile, args, (GLOBAL const u16 *)row, x, y);
        }
    }
}

#endif
