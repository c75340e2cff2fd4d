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

static void shrink_shape(const void *given, KernelShape *shape) {
    const ShrinkArgs *args = given;
    shape->jobs = args->camera_count * DIVIDE_UP(args->most_rows, SHRINK_ROWS_A_JOB);
    shape->scratch_bytes = (size_t)(3 * args->fine.width + 64) * 5 * sizeof(i32);
    shape->blocks[0] = DIVIDE_UP(args->most_cells, THREADS);
    shape->blocks[1] = args->camera_count;
    shape->threads[0] = THREADS;
}

const Kernel kernel_band_shrink = {
    "band_shrink",     SHRINK_BUFFERS, sizeof(ShrinkArgs), shrink_shape, CPU_VARIANTS(band_shrink),
    &gpu_program_bands};

static void merge_shape(const void *given, KernelShape *shape) {
    const MergeArgs *args = given;
    shape->jobs = DIVIDE_UP(args->level.height, MERGE_ROWS_A_JOB);
    shape->scratch_bytes = (size_t)(3 * args->level.width + 64) * 4 * sizeof(i32);
    shape->blocks[0] = DIVIDE_UP(args->level.width * args->level.height, THREADS);
    shape->threads[0] = THREADS;
}

const Kernel kernel_band_merge = {
    "band_merge",      MERGE_BUFFERS, sizeof(MergeArgs), merge_shape, CPU_VARIANTS(band_merge),
    &gpu_program_bands};

static void lattice_shape(const void *given, KernelShape *shape) {
    const LatticeArgs *args = given;
    shape->jobs = DIVIDE_UP(args->patch_count, PATCHES_A_JOB);
    shape->blocks[0] = DIVIDE_UP(args->patch_count, PATCHES_A_BLOCK);
    shape->threads[0] = PATCH_LANES;
    shape->threads[1] = PATCHES_A_BLOCK;
}

const Kernel kernel_patch_shares = {"patch_shares",
                                    LATTICE_BUFFERS,
                                    sizeof(LatticeArgs),
                                    lattice_shape,
                                    CPU_VARIANTS(patch_shares),
                                    &gpu_program_bands};

const Kernel kernel_patch_tones = {"patch_tones", LATTICE_BUFFERS,           sizeof(LatticeArgs),
                                   lattice_shape, CPU_VARIANTS(patch_tones), &gpu_program_bands};
