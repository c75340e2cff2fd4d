#include "base/util.h"
#include "kernels/flow/cpu.h"
#include "kernels/table.h"

extern const GpuProgram gpu_program_flow;

/* Stages with few items and long threads take small blocks, which spread over all of a GPU. */
enum { THREADS = 128, FEW_THREADS = 32 };

static void flow_shape(const void *given, KernelShape *shape) {
#define STAGE_ENTRY(stage, name) #name,
    static const char *const entries[FLOW_STAGES] = {EACH_FLOW_STAGE(STAGE_ENTRY)};
    const FlowArgs *args = given;
    const int parts = args->stage == FLOW_COSTS ? DISPARITIES : 1;
    shape->jobs = args->strip_count * jobs_a_strip(args);
    shape->entry = entries[args->stage];
    shape->threads[0] =
        args->stage == FLOW_PATHS || args->stage == FLOW_ROW || args->stage == FLOW_ISLANDS
            ? FEW_THREADS
            : THREADS;
    shape->blocks[0] = DIVIDE_UP(args->most_items * parts, shape->threads[0]);
    shape->blocks[1] = args->strip_count;
}

const Kernel kernel_flow = {"flow",     FLOW_BUFFERS,       sizeof(FlowArgs),
                            flow_shape, CPU_VARIANTS(flow), &gpu_program_flow};

static void bend_shape(const void *given, KernelShape *shape) {
    const BendArgs *args = given;
    const int parts = args->stage == BEND_POSITIONS ? POINT_BATCH : 1;
    shape->jobs = DIVIDE_UP(args->count, bend_items_a_job(args));
    shape->threads[0] = THREADS;
    shape->blocks[0] = DIVIDE_UP(args->count * parts, THREADS);
}

const Kernel kernel_bend = {"bend",     BEND_BUFFERS,       sizeof(BendArgs),
                            bend_shape, CPU_VARIANTS(bend), &gpu_program_flow};
