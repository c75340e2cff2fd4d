/* How the warp kernels' work is divided on the CPU. */
#ifndef WEFT_KERNELS_WARP_CPU_H
#define WEFT_KERNELS_WARP_CPU_H

#include "kernels/kernel.h"
#include "kernels/warp/patch.h"
#include "kernels/warp/probe.h"

enum {
    TILES_A_JOB = 40,
    PROBES_A_JOB = 2048,
    RELIGHT_ROWS_A_JOB = 16,
    COMPOSE_SCRATCH_BYTES = 192 << 10,
};

DECLARE_CPU_KERNEL(compose);
DECLARE_CPU_KERNEL(probe);
CpuKernel relight_scalar;

static inline ComposeInputs compose_inputs(const KernelCall *call) {
    u8 *const *buffers = call->buffers;
    return (ComposeInputs){buffers[COMPOSE_FRAMES],
                           (const WarpCamera *)buffers[COMPOSE_CAMERAS],
                           (const Lens *)buffers[COMPOSE_LENSES],
                           (const Tile *)buffers[COMPOSE_TILES],
                           (const Patch *)buffers[COMPOSE_PATCHES],
                           (const Roi *)buffers[COMPOSE_WEIGHT_ROIS],
                           buffers[COMPOSE_WEIGHTS],
                           (const Roi *)buffers[COMPOSE_BAND_ROIS],
                           (const i16 *)buffers[COMPOSE_BANDS],
                           (const Bend *)buffers[COMPOSE_FIELD]};
}

#endif
