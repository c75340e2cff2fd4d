#include "base/util.h"
#include "kernels/demosaic/args.h"
#include "kernels/table.h"

DECLARE_CPU_KERNEL(demosaic);
extern const GpuProgram gpu_program_demosaic;

/* A transposed picture would be stored a pixel to a cache line, so it goes through tiles. */
static bool can_walk(const DemosaicArgs *args) {
    return args->method == METHOD_AHD && args->radius == 1 && args->passes <= 1 &&
           args->view == VIEW_RESULT && !args->rebuilds && args->light == LIGHT_NONE &&
           iabs(args->step_x) <= iabs(args->step_y);
}

static void shape_walk(const DemosaicArgs *args, KernelShape *shape) {
    shape->entry = "demosaic_ahd_walk";
    shape->threads[0] = MIN(WALK_THREADS, shape->limits.threads);
    shape->blocks[0] = DIVIDE_UP(args->area_width + red_phase(args->area_x, args->red_x),
                                 walk_strip_width(shape->threads[0]));
    shape->blocks[1] =
        DIVIDE_UP(args->area_height + red_phase(args->area_y, args->red_y), walk_band_height(args));
}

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
    if (can_walk(args)) {
        shape_walk(args, shape);
        return;
    }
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
