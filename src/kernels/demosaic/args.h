/* One kernel does all of demosaicing, a tile at a time, in cache or in shared memory. Its buffers
 * are the mosaic and the RGB target. A site is a position in the Bayer pattern, and a quad is a 2x2
 * block of sites. */
#ifndef WEFT_KERNELS_DEMOSAIC_ARGS_H
#define WEFT_KERNELS_DEMOSAIC_ARGS_H

#include "kernels/common.h"

/* METHOD_NONE is for an RGB48 source, which is only developed. */
enum { METHOD_AHD, METHOD_BILINEAR, METHOD_FINE, METHOD_NONE };

/* What becomes of light in a development with headroom. */
enum { LIGHT_NONE, LIGHT_RADIANCE, LIGHT_CLIPPED, LIGHT_ROLLED_OFF };

/* Selects what AHD outputs; all but the result are for dumps. VIEW_VOTES has the horizontal
 * candidate's homogeneity in red, the vertical one's in green, and the choice in blue. */
enum { VIEW_RESULT, VIEW_ALONG_ROWS, VIEW_ALONG_COLUMNS, VIEW_VOTES };

enum { GAIN_BITS = 14, MATRIX_BITS = 12 };

/* A sample has `black` subtracted, is clamped to `span`, and is multiplied by `gain`, which maps
 * `span` to 65535 or more. */
typedef struct SiteLevels {
    i32 black, span, gain;
} SiteLevels;

/* A colour counts as clipped by `slope` times its excess over `start`, up to an excess of `width`,
 * where that product nears 65535. */
typedef struct ClipRamp {
    i32 start, width, slope;
} ClipRamp;

/* Light above `knee` is compressed. That excess is measured in units of what is left up to 1, and
 * becomes white at `reach`.
 *
 * If a photo is darkened so far that clipped light would be grey, glare makes it white again. It
 * begins where the darkest colour passes `glare_start`, and adds up to `glare_lift`. */
typedef struct Shoulder {
    float knee, per_unit, reach, per_reach_squared;
    float glare_start, per_glare, glare_lift;
} Shoulder;

typedef struct DemosaicArgs {
    /* Pixel (x, y) of the area goes `origin + x * step_x + y * step_y` bytes into the target. */
    i64 origin;
    i32 step_x, step_y;
    i32 target_bytes, target_bits; /* The size of one sample. */

    i32 width, height, source_stride;
    i32 source_bytes, source_bits;
    i32 red_x, red_y; /* Red's position in the top-left quad. */
    /* The area to compute, which may extend outside the mosaic. */
    i32 area_x, area_y, area_width, area_height;

    i32 method, radius, passes, view;
    i32 has_levels, has_matrix, has_curve;
    SiteLevels levels[4]; /* For red, the green beside it, the green below it, and blue. */
    i32 matrix[9];

    i32 rebuilds;      /* Clipped colours are rebuilt from the others. */
    i32 clip_order[3]; /* The colours, from the one that clips first. */
    ClipRamp ramps[3]; /* In that order. */

    /* These take the matrix's place in a development with headroom. */
    i32 light;
    float to_light[9]; /* The matrix from the planes' samples to light, where 1 is white. */
    Shoulder shoulder;

    /* It is 10 or 12 if the mosaic is MIPI-packed, and otherwise 0. It comes last because nvcc
     * gives AHD a quarter more registers if the fields above are moved along. */
    i32 mipi_bits;
} DemosaicArgs;

/* Tile sizes include the halo. A GPU's tile is what fits in 48 KiB of shared memory, and a narrow
 * one in 32 KiB. */
enum { CPU_TILE_WIDTH = 256, CPU_TILE_HEIGHT = 52, GPU_TILE_WIDTH = 64, GPU_TILE_HEIGHT = 40 };
enum { NARROW_GPU_TILE_WIDTH = 44 };
enum { TILE_PLANES = 9, GPU_TILE_WARPS = 8, CPU_TILE_BYTES = 256 << 10 };

enum { BILINEAR_HALO = 2, FINE_HALO = 9 };

/* Returns the halo: the greatest distance from a pixel to a sample that it depends on. */
INLINE i32 demosaic_halo(i32 method, i32 radius, i32 passes) {
    if (method == METHOD_AHD)
        return 4 + radius + passes;
    return (method == METHOD_FINE ? FINE_HALO : BILINEAR_HALO) + passes;
}

/* Returns how many pixels a tile outputs along one side. One is reserved, since a tile must start
 * at a red site. */
INLINE i32 tile_output_size(i32 side, i32 halo, i32 multiple) {
    return (side - 2 * halo - 1) / multiple * multiple;
}

INLINE i32 tiles_along(i32 length, i32 side, i32 halo, i32 multiple) {
    return (length - 1) / tile_output_size(side, halo, multiple) + 1;
}

/* A tile's width is a multiple of four, so that its rows start on whole words of the target. */
enum { COLUMN_MULTIPLE = 4, ROW_MULTIPLE = 2 };

/* The GPU's sliding-window kernel has a thread for every two columns of a strip and its halo. */
enum { WALK_THREADS = 128, WALK_HALO = 6 };

INLINE i32 walk_strip_width(i32 threads) {
    return 2 * (threads - WALK_HALO);
}

/* Every band computes its halo again, but a small picture needs low bands to fill the GPU. */
INLINE i32 walk_band_height(const DemosaicArgs *args) {
    const i64 pixels = (i64)args->area_width * args->area_height;
    return 2 * iclamp((i32)(pixels >> 17), 4, 32);
}

/* Strips and bands start at a red site, which lies this far before the area. */
INLINE i32 red_phase(i32 area_start, i32 red) {
    return (area_start + red) & 1;
}

#endif
