#include "kernels/bands/cpu.h"

void band_centre_scalar(const KernelCall *call, int job) {
    const CentreArgs *args = call->args;
    const Probe *probes = (const Probe *)call->buffers[CENTRE_PROBES];
    for (i32 at = job * CENTRES_A_JOB; at < imin((job + 1) * CENTRES_A_JOB, args->probe_count);
         at++)
        if (probes[at].group)
            process_group(*args, clipping_data(call->buffers), &probes[at]);
}

void band_reduce_scalar(const KernelCall *call, int job) {
    const ReduceArgs args = *(const ReduceArgs *)call->args;
    const ReduceData data = reduce_data(call->buffers);
    const i32 camera = job % args.camera_count, top = job / args.camera_count * REDUCE_ROWS_A_JOB;
    const Box box = data.rois[camera].box;
    for (i32 row = top; row < imin(top + REDUCE_ROWS_A_JOB, box.height); row++)
        for (i32 column = 0; column < box.width; column++)
            reduce_cell(args, data, camera, column, row);
}

void band_collapse_scalar(const KernelCall *call, int job) {
    const CollapseArgs args = *(const CollapseArgs *)call->args;
    const CollapseData data = collapse_data(call->buffers);
    for (i32 y = job * COLLAPSE_ROWS_A_JOB;
         y < imin((job + 1) * COLLAPSE_ROWS_A_JOB, args.level.height); y++)
        for (i32 x = 0; x < args.level.width; x++)
            collapse_cell(args, data, x, y);
}
