/* The seam kernels' jobs on the CPU, which are compiled for each instruction set. */
#ifndef WEFT_KERNELS_SEAM_CPU_H
#define WEFT_KERNELS_SEAM_CPU_H

#include "kernels/kernel.h"
#include "kernels/seam/cost.h"
#include "kernels/seam/paint.h"

enum { CHUNKS_PER_JOB = 128, CELLS_PER_JOB = 1 << 16, PAINTED_ROWS_PER_JOB = 16 };

DECLARE_CPU_KERNEL(seam_costs);
DECLARE_CPU_KERNEL(seam_cells);
CpuKernel seam_paint_scalar;

/* `run` is the number of cells per call of a stage: 1 for scalar code, or a whole chunk. */
INLINE void costs_job(const KernelCall *call, int job, i32 run) {
    const CostArgs args = *(const CostArgs *)call->args;
    u8 *const *buffers = call->buffers;
    const CostPlanes planes =
        cost_planes(args.plane_cells, buffers[COSTS_SOURCES], buffers[COSTS_CELLS],
                    buffers[COSTS_KINDS], buffers[COSTS_WORK], buffers[COSTS_RESULTS]);
    for (i32 index = job * CHUNKS_PER_JOB;
         index < imin((job + 1) * CHUNKS_PER_JOB, args.chunk_count); index++)
        for (i32 first = 0; first < CHUNK; first += run)
            cost_stage(args, planes, ((const Chunk *)buffers[COSTS_CHUNKS])[index], index, first,
                       run);
}

INLINE void cells_job(const KernelCall *call, int job) {
    const u32 *restrict rgba = (const u32 *)call->buffers[CELLS_RGBA];
    u32 *restrict cells = (u32 *)call->buffers[CELLS_TARGET];
    const i32 end = imin((job + 1) * CELLS_PER_JOB, ((const CellsArgs *)call->args)->count);
    for (i32 at = job * CELLS_PER_JOB; at < end; at++)
        cells[at] = cell_of_rgba(rgba[at]);
}

#endif
