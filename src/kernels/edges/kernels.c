#include "base/util.h"
#include "kernels/edges/cpu_tile.h"
#include "kernels/table.h"

DECLARE_CPU_KERNEL(edges);
extern const GpuProgram gpu_program_edges;

static void edges_shape(const void *untyped, KernelShape *shape) {
    static const char *const entries[] = {
        [PIXEL_LUMA8] = "edges_luma8",  [PIXEL_LUMA16] = "edges_luma16",
        [PIXEL_RGB24] = "edges_rgb24",  [PIXEL_RGBA] = "edges_rgba",
        [PIXEL_RGB48] = "edges_rgb48",  [PIXEL_RGBA64] = "edges_rgba64",
        [PIXEL_RGB210] = "edges_rgb210"};
    const EdgesArgs *args = untyped;
    shape->jobs = tiles_across(args) * DIVIDE_UP(args->height, tile_height(args));
    shape->scratch_bytes = sizeof(TileRows);
    shape->entry = entries[args->pixel];
    shape->blocks[0] = strip_count(args);
    shape->blocks[1] = DIVIDE_UP(args->height, band_height(args));
    shape->threads[0] = WALK_LANES;
    shape->threads[1] = 1;
    if (!can_use_tiles(args) || shape->limits.threads < WALK_LANES * TILE_WARPS)
        return;
    static const char *const tiled[] = {"tiles_luma8", "tiles_luma16", "tiles_rgb24", "tiles_rgba"};
    shape->entry = tiled[args->pixel];
    shape->blocks[0] = DIVIDE_UP(args->width, FUSED_COLUMNS);
    shape->blocks[1] = DIVIDE_UP(args->height, FUSED_ROWS);
    shape->threads[1] = TILE_WARPS;
}

const Kernel kernel_edges = {
    "edges", 2, sizeof(EdgesArgs), edges_shape, CPU_VARIANTS(edges), &gpu_program_edges};
