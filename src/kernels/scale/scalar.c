#include "kernels/kernel.h"
#include "kernels/scale/unit.h"

DECLARE_CPU_KERNEL(scale);

void scale_scalar(const KernelCall *call, int job) {
    const ScaleArgs args = *(const ScaleArgs *)call->args;
    const int rows = scale_job_rows(args.factor);
    for (int y = job * rows; y < imin((job + 1) * rows, args.target_height); y++)
        for (int x = 0; x < unit_count(args.layout, args.target_width); x++)
            scale_unit(call->buffers[0], call->buffers[1], &args, args.layout, x, y);
}
