/* Reads the mosaic's samples and writes the target's, for both of the GPU's kernels. */
#ifndef WEFT_KERNELS_DEMOSAIC_GPU_SAMPLES_H
#define WEFT_KERNELS_DEMOSAIC_GPU_SAMPLES_H

#include "base/mipi.h"
#include "kernels/demosaic/tile.h"

INLINE GLOBAL const u8 *mosaic_row(const DemosaicArgs *args, GLOBAL const u8 *source, i32 y) {
    return source + (i64)mirrored(y, args->height) * args->source_stride;
}

/* Loads two columns of `count` rows. The format is tested outside the loops, so that all loads are
 * issued together and their latencies overlap. */
INLINE void load_pairs(const DemosaicArgs *args, GLOBAL const u8 *const *rows, i32 count,
                       const i32 *columns, i32 *samples) {
    if (args->mipi_bits) {
        UNROLL
        for (i32 at = 0; at < 2 * count; at++)
            samples[at] = mipi_sample(rows[at >> 1], columns[at & 1], args->mipi_bits);
    } else if (args->source_bytes == 1) {
        UNROLL
        for (i32 at = 0; at < 2 * count; at++)
            samples[at] = rows[at >> 1][columns[at & 1]];
    } else {
        UNROLL
        for (i32 at = 0; at < 2 * count; at++)
            samples[at] = ((GLOBAL const u16 *)rows[at >> 1])[columns[at & 1]];
    }
}

INLINE void store_sample(const DemosaicArgs *args, GLOBAL u8 *pixel, i32 channel, u32 value) {
    if (args->target_bytes == 1)
        pixel[channel] = (u8)value;
    else
        ((GLOBAL u16 *)pixel)[channel] = (u16)value;
}

#endif
