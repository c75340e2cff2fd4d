/* One kernel does all of demosaicing, a tile at a time, in cache or in shared memory. Its buffers
 * are the mosaic and the RGB target. */
#ifndef WEFT_KERNELS_DEMOSAIC_ARGS_H
#define WEFT_KERNELS_DEMOSAIC_ARGS_H

#include "kernels/common.h"

enum { METHOD_AHD, METHOD_BILINEAR, METHOD_FINE };

/* What AHD puts out. VIEW_VOTES has H's homogeneity in red, V's in green, the choice in blue. */
enum { VIEW_RESULT, VIEW_ALONG_ROWS, VIEW_ALONG_COLUMNS, VIEW_VOTES };

enum { GAIN_BITS = 14, MATRIX_BITS = 12 };

/* A sample counts from `black`, and for at most `span`, which the gain takes to 65535 or more. */
typedef struct SiteLevels {
    i32 black, span, gain;
} SiteLevels;

typedef struct DemosaicArgs {
    /* Pixel (x, y) of the area goes `origin + x * step_x + y * step_y` bytes into the target. */
    i64 origin;
    i32 step_x, step_y;
    i32 target_bytes, target_bits; /* of a sample */

    i32 width, height, source_stride;
    i32 source_bytes, source_bits;
    i32 red_x, red_y;                            /* red's place in the top-left 2x2 block */
    i32 area_x, area_y, area_width, area_height; /* what to compute; it may reach outside */

    i32 method, radius, passes, view;
    i32 has_levels, has_matrix, has_curve;
    SiteLevels levels[4]; /* red, the green beside it, the green below it, blue */
    i32 matrix[9];
} DemosaicArgs;

/* Sizes with the halo. A GPU's is what 48 KiB of shared memory hold. */
enum { CPU_TILE_WIDTH = 256, CPU_TILE_HEIGHT = 52, GPU_TILE_WIDTH = 64, GPU_TILE_HEIGHT = 40 };
enum { TILE_PLANES = 9, GPU_TILE_WARPS = 8, CPU_TILE_BYTES = 256 << 10 };

enum { BILINEAR_REACH = 2, FINE_REACH = 9 };

/* How far from a pixel the samples lie that it depends on. */
INLINE i32 demosaic_halo(i32 method, i32 radius, i32 passes) {
    if (method == METHOD_AHD)
        return 4 + radius + passes;
    return (method == METHOD_FINE ? FINE_REACH : BILINEAR_REACH) + passes;
}

/* The pixels that a tile yields along a side. It may spend one on starting at a red site. */
INLINE i32 tile_yield(i32 side, i32 halo, i32 multiple) {
    return (side - 2 * halo - 1) / multiple * multiple;
}

INLINE i32 tiles_along(i32 length, i32 side, i32 halo, i32 multiple) {
    return (length - 1) / tile_yield(side, halo, multiple) + 1;
}

/* Columns come in fours, so that a tile's rows start on whole words of the target. */
enum { COLUMN_MULTIPLE = 4, ROW_MULTIPLE = 2 };

#endif
