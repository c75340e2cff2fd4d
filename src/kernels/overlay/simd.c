#include "kernels/simd.h"
#include "kernels/overlay/cpu.h"

void SIMD_NAME(overlay)(const KernelCall *call, int job) {
    overlay_job(call, job);
}
