#include "base/util.h"
#include "kernels/table.h"
#include "kernels/warp/compose.h"
#include "kernels/warp/cpu.h"
#include "kernels/warp/entries.h"

extern const GpuProgram gpu_program_compose, gpu_program_compose_420, gpu_program_probe;

/* Few tiles have several cameras, so one work-group looks at many. With many more groups than
 * these, the idle ones would hold up the single tiles' launch. A prime keeps a group's tiles out of
 * one column, which a seam may follow. */
enum { MIXED_GROUPS = 397, SEAM_GROUPS = 2111 };

static void compose_shape(const void *given, KernelShape *shape) {
    const ComposeArgs *args = given;
    const int count = args->render.tile_count;
    const bool is_single = args->kinds == 1 << TILE_SINGLE;
    const bool is_420 = args->render.taps == 2 && args->render.source.shift_y;
    shape->jobs = DIVIDE_UP(count, TILES_A_JOB);
    shape->scratch_bytes = COMPOSE_SCRATCH_BYTES;
    shape->entry = is_single ? "single_any" : is_420 ? "mixed_420" : "mixed_any";
    shape->blocks[0] = is_single ? count : MIN(count, MIXED_GROUPS);
    shape->threads[0] = BLOCK_COLUMNS;
    shape->threads[1] = BLOCK_ROWS;
}

const Kernel kernel_compose = {"compose",     COMPOSE_BUFFERS,       sizeof(ComposeArgs),
                               compose_shape, CPU_VARIANTS(compose), &gpu_program_compose};

const char *compose_420_entry(const RenderArgs *args, int kind) {
    const SourceLayout *source = &args->source;
    if (args->taps != 2 || !source->shift_y)
        return NULL;
#define RETURN_ENTRY(format, format_bits, is_interleaved)                                          \
    if (source->bits == (format_bits) && source->steps[1] == source->steps[0] << (is_interleaved)) \
        return kind == TILE_SINGLE ? "single_" #format : "seam_" #format;
    EACH_FORMAT_420(RETURN_ENTRY)
    return NULL;
}

static void compose_420_shape(const void *given, KernelShape *shape) {
    const ComposeArgs *args = given;
    const bool is_single = args->kinds == 1 << TILE_SINGLE;
    compose_shape(given, shape);
    shape->entry = compose_420_entry(&args->render, is_single ? TILE_SINGLE : TILE_SEAM);
    if (is_single)
        shape->threads[1] = MIN(SINGLE_THREAD_ROWS, shape->limits.threads / BLOCK_COLUMNS);
    else
        shape->blocks[0] = MIN(args->render.tile_count, SEAM_GROUPS);
}

/* It has no CPU function, since the CPU composes all tiles in one launch. */
const Kernel kernel_compose_420 = {"compose_420",     COMPOSE_BUFFERS, sizeof(ComposeArgs),
                                   compose_420_shape, {NULL},          &gpu_program_compose_420};

static void probe_shape(const void *given, KernelShape *shape) {
    const ProbeArgs *args = given;
    shape->jobs = DIVIDE_UP(args->count, PROBES_A_JOB);
    shape->threads[0] = PROBE_LANES;
    shape->threads[1] = PROBES_A_GROUP / PROBE_LANES;
    shape->blocks[0] = DIVIDE_UP(args->count, PROBES_A_GROUP);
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
