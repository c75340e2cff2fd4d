#include "base/util.h"
#include "kernels/demosaic/args.h"
#include "kernels/table.h"

DECLARE_CPU_KERNEL(demosaic);
extern const GpuProgram gpu_program_demosaic;

static void shape_demosaic(const void *arguments, KernelShape *shape) {
    static const char *const entries[] = {[METHOD_AHD] = "demosaic_ahd",
                                          [METHOD_BILINEAR] = "demosaic_bilinear",
                                          [METHOD_FINE] = "demosaic_fine",
                                          [METHOD_NONE] = "demosaic_none"};
    const DemosaicArgs *args = arguments;
    const int halo = demosaic_halo(args->method, args->radius, args->passes);
    shape->jobs = tiles_along(args->area_width, CPU_TILE_WIDTH, halo, COLUMN_MULTIPLE) *
                  tiles_along(args->area_height, CPU_TILE_HEIGHT, halo, ROW_MULTIPLE);
    shape->scratch_bytes = CPU_TILE_BYTES;
    shape->entry = args->method == METHOD_AHD && args->rebuilds ? "demosaic_ahd_headroom"
                                                                : entries[args->method];
    const int width =
        shape->limits.shared_bytes < USUAL_SHARED_BYTES ? NARROW_GPU_TILE_WIDTH : GPU_TILE_WIDTH;
    shape->blocks[0] = tiles_along(args->area_width, width, halo, COLUMN_MULTIPLE);
    shape->blocks[1] = tiles_along(args->area_height, GPU_TILE_HEIGHT, halo, ROW_MULTIPLE);
    shape->threads[0] = width / 2;
    shape->threads[1] = MIN(GPU_TILE_WARPS, shape->limits.threads / shape->threads[0]);
}

const Kernel kernel_demosaic = {
    "demosaic",           2, sizeof(DemosaicArgs), shape_demosaic, CPU_VARIANTS(demosaic),
    &gpu_program_demosaic};
