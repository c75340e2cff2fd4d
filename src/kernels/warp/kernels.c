#include "base/util.h"
#include "kernels/table.h"
#include "kernels/warp/compose.h"
#include "kernels/warp/cpu.h"

extern const GpuProgram gpu_program_compose, gpu_program_probe;

static const char *compose_entry(const ComposeArgs *args) {
    const SourceLayout *source = &args->render.source;
    const bool is_common = args->render.taps == 2 && source->shift_y && source->bits == 8;
    if (args->selection == COMPOSE_OTHER_TILES)
        return is_common ? "mixed_420" : "mixed_any";
    return !is_common ? "single_any" : source->steps[1] == 2 ? "single_nv12" : "single_yuv420p";
}

static void compose_shape(const void *given, KernelShape *shape) {
    const ComposeArgs *args = given;
    const int count = args->render.tile_count;
    shape->jobs = DIVIDE_UP(count, TILES_A_JOB);
    shape->scratch_bytes = COMPOSE_SCRATCH_BYTES;
    shape->entry = compose_entry(args);
    shape->blocks[0] = args->selection == COMPOSE_OTHER_TILES ? mixed_block_count(count) : count;
    shape->threads[0] = TILE / BLOCK_WIDTH;
    shape->threads[1] = TILE / BLOCK_HEIGHT;
}

const Kernel kernel_compose = {"compose",     COMPOSE_BUFFERS,       sizeof(ComposeArgs),
                               compose_shape, CPU_VARIANTS(compose), &gpu_program_compose};

static void probe_shape(const void *given, KernelShape *shape) {
    const ProbeArgs *args = given;
    shape->jobs = DIVIDE_UP(args->count, PROBES_A_JOB);
    shape->threads[0] = PROBE_LANES;
    shape->threads[1] = MIN(PROBES_A_BLOCK, shape->limits.threads / PROBE_LANES);
    shape->blocks[0] = DIVIDE_UP(args->count, shape->threads[1]);
}

const Kernel kernel_probe = {"probe",     PROBE_BUFFERS,       sizeof(ProbeArgs),
                             probe_shape, CPU_VARIANTS(probe), &gpu_program_probe};

static void relight_shape(const void *given, KernelShape *shape) {
    const RelightArgs *args = given;
    shape->jobs = DIVIDE_UP(args->height, RELIGHT_ROWS_A_JOB);
    shape->threads[0] = 32;
    shape->threads[1] = 8;
    shape->blocks[0] = DIVIDE_UP(args->width, 32);
    shape->blocks[1] = DIVIDE_UP(args->height, 8);
}

const Kernel kernel_relight = {"relight",     RELIGHT_BUFFERS,  sizeof(RelightArgs),
                               relight_shape, {relight_scalar}, &gpu_program_probe};
