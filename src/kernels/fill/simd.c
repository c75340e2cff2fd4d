#include "kernels/simd.h"
#include "kernels/fill/cpu.h"

void SIMD_NAME(coverage)(const KernelCall *call, int job) {
    coverage_job(call, job);
}

void SIMD_NAME(fill)(const KernelCall *call, int job) {
    fill_job(call, job);
}
