/* Every CPU level runs the same source, which the compiler turns into that level's vector code. */
#ifndef WEFT_KERNELS_OVERLAY_CPU_H
#define WEFT_KERNELS_OVERLAY_CPU_H

#include "kernels/kernel.h"
#include "kernels/overlay/overlay.h"

enum { OVERLAY_ROWS_A_JOB = 16 };

DECLARE_CPU_KERNEL(overlay);

INLINE void overlay_job(const KernelCall *call, int job) {
    const OverlayArgs args = *(const OverlayArgs *)call->args;
    u8 *const *buffers = call->buffers;
    const i32 end = imin((job + 1) * OVERLAY_ROWS_A_JOB, args.box.height);
    for (i32 y = job * OVERLAY_ROWS_A_JOB; y < end; y++)
        for (i32 x = 0; x < args.box.width; x += POINT_BATCH)
            overlay_run(&args, (const u32 *)buffers[OVERLAY_TEXTURE], (u32 *)buffers[OVERLAY_LAYER],
                        buffers[OVERLAY_TARGET], x, y);
}

#endif
