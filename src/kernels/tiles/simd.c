#include "kernels/simd.h"
#include "kernels/tiles/cpu.h"

void SIMD_NAME(plan_tiles)(const KernelCall *call, int job) {
    plan_tiles_job(call, job);
}
