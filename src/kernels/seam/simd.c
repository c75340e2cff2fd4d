#include "kernels/simd.h"
#include "kernels/seam/cpu.h"

void SIMD_NAME(seam_costs)(const KernelCall *call, int job) {
    costs_job(call, job, CHUNK);
}

void SIMD_NAME(seam_cells)(const KernelCall *call, int job) {
    cells_job(call, job);
}
