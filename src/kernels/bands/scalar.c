#include "kernels/bands/cpu.h"

void band_centre_scalar(const KernelCall *call, int job) {
    const CentreArgs *args = call->args;
    const Probe *probes = (const Probe *)call->buffers[CENTRE_PROBES];
    for (i32 at = job * CENTRES_A_JOB; at < imin((job + 1) * CENTRES_A_JOB, args->probe_count);
         at++)
        if (probes[at].group)
            centre_group(&probes[at], (i16 *)call->buffers[CENTRE_CELLS]);
}

void band_shrink_scalar(const KernelCall *call, int job) {
    const ShrinkArgs args = *(const ShrinkArgs *)call->args;
    const ShrinkData data = shrink_data(call->buffers);
    const i32 camera = job % args.camera_count, top = job / args.camera_count * SHRINK_ROWS_A_JOB;
    const Box box = data.windows[camera].box;
    for (i32 row = top; row < imin(top + SHRINK_ROWS_A_JOB, box.height); row++)
        for (i32 column = 0; column < box.width; column++)
            shrink_cell(args, data, camera, column, row);
}

void band_merge_scalar(const KernelCall *call, int job) {
    const MergeArgs args = *(const MergeArgs *)call->args;
    const MergeData data = merge_data(call->buffers);
    for (i32 y = job * MERGE_ROWS_A_JOB; y < imin((job + 1) * MERGE_ROWS_A_JOB, args.level.height);
         y++)
        for (i32 x = 0; x < args.level.width; x++)
            merge_cell(args, data, x, y);
}

void patch_shares_scalar(const KernelCall *call, int job) {
    const LatticeArgs args = *(const LatticeArgs *)call->args;
    const LatticeData data = lattice_data(call->buffers);
    for (i32 at = job * PATCHES_A_JOB; at < imin((job + 1) * PATCHES_A_JOB, args.patch_count);
         at++) {
        Shares *shares = &data.shares[at];
        i32 any = 0;
        for (i32 point = 0; point < SHARE_POINTS; point++)
            any |= shares->points[point] = (u8)share_point(args, data, &data.patches[at], point);
        shares->presence = presence_of(args, any);
    }
}

void patch_tones_scalar(const KernelCall *call, int job) {
    const LatticeArgs args = *(const LatticeArgs *)call->args;
    const LatticeData data = lattice_data(call->buffers);
    for (i32 at = job * PATCHES_A_JOB; at < imin((job + 1) * PATCHES_A_JOB, args.patch_count); at++)
        if (needs_tones(data, at))
            for (i32 point = 0; point < TONE_POINTS; point++)
                tone_point(args, data, at, point);
}
