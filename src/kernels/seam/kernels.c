#include "base/util.h"
#include "kernels/seam/cpu.h"
#include "kernels/seam/download_args.h"
#include "kernels/table.h"

extern const GpuProgram gpu_program_seam;

enum { THREADS = 256 };

static void costs_shape(const void *given, KernelShape *shape) {
    const CostArgs *args = given;
    shape->jobs = DIVIDE_UP(args->chunk_count, CHUNKS_PER_JOB);
    shape->blocks[0] = DIVIDE_UP(args->chunk_count, THREADS / CHUNK);
    shape->threads[0] = THREADS;
}

const Kernel kernel_seam_costs = {
    "seam_costs",     COSTS_BUFFERS, sizeof(CostArgs), costs_shape, CPU_VARIANTS(seam_costs),
    &gpu_program_seam};

static void download_shape(const void *given, KernelShape *shape) {
    const DownloadArgs *args = given;
    shape->blocks[0] = DIVIDE_UP(args->chunk_count * (2 * CHUNK / 16), THREADS);
    shape->blocks[1] = RESULT_PLANES;
    shape->threads[0] = THREADS;
}

/* It has no CPU function, since the CPU writes the costs where the host reads them. */
const Kernel kernel_seam_download = {"seam_download", DOWNLOAD_BUFFERS, sizeof(DownloadArgs),
                                     download_shape,  {NULL},           &gpu_program_seam};

static void cells_shape(const void *given, KernelShape *shape) {
    const CellsArgs *args = given;
    shape->jobs = DIVIDE_UP(args->count, CELLS_PER_JOB);
    shape->blocks[0] = DIVIDE_UP(args->count, THREADS);
    shape->threads[0] = THREADS;
}

const Kernel kernel_seam_cells = {
    "seam_cells",     CELLS_BUFFERS, sizeof(CellsArgs), cells_shape, CPU_VARIANTS(seam_cells),
    &gpu_program_seam};

static void paint_shape(const void *given, KernelShape *shape) {
    const PaintArgs *args = given;
    shape->jobs = DIVIDE_UP(args->height, PAINTED_ROWS_PER_JOB);
    shape->threads[0] = 32;
    shape->threads[1] = 8;
    shape->blocks[0] = DIVIDE_UP(args->width, 32);
    shape->blocks[1] = DIVIDE_UP(args->height, 8);
}

const Kernel kernel_seam_paint = {"seam_paint", PAINT_BUFFERS,       sizeof(PaintArgs),
                                  paint_shape,  {seam_paint_scalar}, &gpu_program_seam};
