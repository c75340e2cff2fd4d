/* Runs a tile on the CPU. The file that includes this defines how a row is loaded and stored. */
#ifndef WEFT_KERNELS_DEMOSAIC_CPU_TILE_H
#define WEFT_KERNELS_DEMOSAIC_CPU_TILE_H

#include "base/mipi.h"
#include "kernels/demosaic/stages.h"
#include "kernels/kernel.h"

/* Fills row y of the mosaic's plane, as far as the tile needs it, from a row of the source. */
static void load_row(const Tile *tile, const DemosaicArgs *args, int y, const u8 *source);

/* Stores row y of the planes. `target` is the address of its first output pixel. */
static void store_row(const Tile *tile, const DemosaicArgs *args, int y, u8 *target);

/* Stages read a little before the first plane and after the last. */
_Static_assert((TILE_PLANES * PLANE_SIZE + 4 * TILE_WIDTH) * sizeof(u16) <= CPU_TILE_BYTES,
               "the planes fit");

INLINE int columns_needed(const Tile *tile) {
    return tile->left + tile->width + tile->halo;
}

INLINE u16 source_sample(const DemosaicArgs *args, const u8 *row, int x) {
    const int at = mirrored(x, args->width);
    if (args->mipi_bits)
        return (u16)mipi_sample(row, at, args->mipi_bits);
    return args->source_bytes == 1 ? row[at] : ((const u16 *)row)[at];
}

INLINE void run_tile(const KernelCall *call, int job) {
    /* The arguments are copied, so that the compiler knows that stores cannot change them. */
    const DemosaicArgs args = *(const DemosaicArgs *)call->args;
    const int halo = demosaic_halo(args.method, args.radius, args.passes);
    const int across = tiles_along(args.area_width, TILE_WIDTH, halo, COLUMN_MULTIPLE);
    u16 *planes = (u16 *)call->scratch + (size_t)2 * TILE_WIDTH;
    const Tile tile = tile_at(planes, &args, job % across, job / across);
    if (args.method == METHOD_NONE)
        load_full_colour(tile, &args, call->buffers[0]);
    else
        for (int y = tile.top - halo; y < tile.top + tile.height + halo; y++)
            load_row(&tile, &args, y,
                     call->buffers[0] +
                         (i64)mirrored(tile.source_y + y, args.height) * args.source_stride);
    run_stages(tile, &args, args.method, true);
    u8 *target = call->buffers[1] + (args.origin + (i64)tile.x * args.step_x);
    for (int y = 0; y < tile.height; y++)
        store_row(&tile, &args, tile.top + y, target + (i64)(tile.y + y) * args.step_y);
}

#endif
