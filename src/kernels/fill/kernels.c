#include "base/util.h"
#include "kernels/fill/cpu.h"
#include "kernels/table.h"

extern const GpuProgram gpu_program_fill;

enum { THREADS = 32 };

static void set_shape(int items, int threads_an_item, KernelShape *shape) {
    shape->jobs = DIVIDE_UP(items, FILL_ITEMS_A_JOB);
    shape->threads[0] = THREADS;
    shape->blocks[0] = DIVIDE_UP(items * threads_an_item, THREADS);
}

static void coverage_shape(const void *given, KernelShape *shape) {
    const RenderArgs *args = given;
    set_shape(args->tile_count, TILE, shape);
}

static void fill_shape(const void *given, KernelShape *shape) {
    static const int threads[] = {
        [FILL_GATHER] = SAMPLE_LANES, [FILL_MIX] = FILL_POINTS, [FILL_PAINT] = TILE};
    const FillArgs *args = given;
    set_shape(fill_item_count(args), threads[args->stage], shape);
}

const Kernel kernel_coverage = {"coverage",     COVERAGE_BUFFERS,       sizeof(RenderArgs),
                                coverage_shape, CPU_VARIANTS(coverage), &gpu_program_fill};
const Kernel kernel_fill = {"fill",     FILL_BUFFERS,       sizeof(FillArgs),
                            fill_shape, CPU_VARIANTS(fill), &gpu_program_fill};
