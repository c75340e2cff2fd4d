#include "base/util.h"
#include "kernels/table.h"
#include "kernels/tiles/cpu.h"

extern const GpuProgram gpu_program_tiles;

/* There are few tiles for a GPU, so small blocks spread them over all of it. */
enum { TILES_A_BLOCK = 32 };

static void plan_tiles_shape(const void *given, KernelShape *shape) {
    const TilesArgs *args = given;
    shape->jobs = DIVIDE_UP(args->render.tile_count, PLANNED_TILES_A_JOB);
    shape->blocks[0] = DIVIDE_UP(args->render.tile_count, TILES_A_BLOCK);
    shape->threads[0] = TILES_A_BLOCK;
}

const Kernel kernel_plan_tiles = {
    "plan_tiles",      TILES_BUFFERS, sizeof(TilesArgs), plan_tiles_shape, CPU_VARIANTS(plan_tiles),
    &gpu_program_tiles};
