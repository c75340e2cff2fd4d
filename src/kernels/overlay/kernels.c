#include "base/util.h"
#include "kernels/overlay/cpu.h"
#include "kernels/table.h"

extern const GpuProgram gpu_program_overlay;

static void overlay_shape(const void *given, KernelShape *shape) {
    const OverlayArgs *args = given;
    shape->jobs = DIVIDE_UP(args->box.height, OVERLAY_ROWS_A_JOB);
    shape->threads[0] = 8;
    shape->threads[1] = 8;
    shape->blocks[0] = DIVIDE_UP(args->box.width, 8 * POINT_BATCH);
    shape->blocks[1] = DIVIDE_UP(args->box.height, 8);
}

const Kernel kernel_overlay = {"overlay",     OVERLAY_BUFFERS,       sizeof(OverlayArgs),
                               overlay_shape, CPU_VARIANTS(overlay), &gpu_program_overlay};
