#include "base/util.h"
#include "kernels/bands/cpu.h"
#include "kernels/table.h"

extern const GpuProgram gpu_program_bands;

enum { THREADS = 128 };

static void centre_shape(const void *given, KernelShape *shape) {
    const CentreArgs *args = given;
    shape->jobs = DIVIDE_UP(args->probe_count, CENTRES_A_JOB);
    shape->blocks[0] = DIVIDE_UP(args->probe_count, THREADS);
    shape->threads[0] = THREADS;
}

const Kernel kernel_band_centre = {
    "band_centre",     CENTRE_BUFFERS, sizeof(CentreArgs), centre_shape, CPU_VARIANTS(band_centre),
    &gpu_program_bands};

static void reduce_shape(const void *given, KernelShape *shape) {
    const ReduceArgs *args = given;
    shape->jobs = args->camera_count * DIVIDE_UP(args->most_rows, REDUCE_ROWS_A_JOB);
    shape->scratch_bytes = (size_t)(3 * args->fine.width + 64) * 5 * sizeof(i32);
    shape->blocks[0] = DIVIDE_UP(args->most_cells, BAND_CELLS_A_GROUP);
    shape->blocks[1] = args->camera_count;
    shape->threads[0] = BAND_CELLS_A_GROUP;
    shape->threads[1] = MIN(REDUCE_THREAD_ROWS, shape->limits.threads / BAND_CELLS_A_GROUP);
}

const Kernel kernel_band_reduce = {
    "band_reduce",     REDUCE_BUFFERS, sizeof(ReduceArgs), reduce_shape, CPU_VARIANTS(band_reduce),
    &gpu_program_bands};

static void collapse_shape(const void *given, KernelShape *shape) {
    const CollapseArgs *args = given;
    shape->jobs = DIVIDE_UP(args->level.height, COLLAPSE_ROWS_A_JOB);
    shape->scratch_bytes = (size_t)(3 * args->level.width + 64) * 4 * sizeof(i32);
    shape->blocks[0] = DIVIDE_UP(args->level.width * args->level.height, BAND_CELLS_A_GROUP);
    shape->threads[0] = BAND_CELLS_A_GROUP;
    shape->threads[1] = MIN(COLLAPSE_THREAD_ROWS, shape->limits.threads / BAND_CELLS_A_GROUP);
}

const Kernel kernel_band_collapse = {"band_collapse",
                                     COLLAPSE_BUFFERS,
                                     sizeof(CollapseArgs),
                                     collapse_shape,
                                     CPU_VARIANTS(band_collapse),
                                     &gpu_program_bands};
