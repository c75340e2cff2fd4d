#include "kernels/simd.h"
#include "kernels/flow/cpu.h"

void SIMD_NAME(flow)(const KernelCall *call, int job) {
    flow_job(call, job);
}

void SIMD_NAME(bend)(const KernelCall *call, int job) {
    bend_job(call, job);
}
