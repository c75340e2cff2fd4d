#include "kernels/seam/cpu.h"

void seam_costs_scalar(const KernelCall *call, int job) {
    costs_job(call, job, 1);
}

void seam_cells_scalar(const KernelCall *call, int job) {
    cells_job(call, job);
}

void seam_paint_scalar(const KernelCall *call, int job) {
    const PaintArgs args = *(const PaintArgs *)call->args;
    for (i32 y = job * PAINTED_ROWS_PER_JOB;
         y < imin((job + 1) * PAINTED_ROWS_PER_JOB, args.height); y++)
        for (i32 x = 0; x < args.width; x++)
            paint_pixel(args, call->buffers[PAINT_FIELD], call->buffers[PAINT_SOURCE],
                        call->buffers[PAINT_TARGET], x, y);
}
