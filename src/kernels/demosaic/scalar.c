#include "kernels/demosaic/lanes_single.h"

#include "kernels/demosaic/cpu_tile.h"

DECLARE_CPU_KERNEL(demosaic);

static void load_row(const Tile *tile, const DemosaicArgs *args, int y, const u8 *source) {
    for (int x = 0; x < columns_needed(tile); x++)
        tile->planes[plane_index(PLANE_MOSAIC, x, y)] =
            (u16)widened(source_sample(args, source, tile->source_x + x), args->source_bits);
}

static void store_row(const Tile *tile, const DemosaicArgs *args, int y, u8 *target) {
    for (int x = 0; x < tile->width; x++)
        for (int channel = 0; channel < 3; channel++) {
            const int value =
                narrowed(tile->planes[plane_index(PLANE_RED + channel, tile->left + x, y)],
                         args->target_bits);
            u8 *pixel = target + (i64)x * args->step_x;
            if (args->target_bytes == 1)
                pixel[channel] = (u8)value;
            else
                ((u16 *)pixel)[channel] = (u16)value;
        }
}

void demosaic_scalar(const KernelCall *call, int job) {
    run_tile(call, job);
}
