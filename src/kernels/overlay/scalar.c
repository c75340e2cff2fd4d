#include "kernels/overlay/cpu.h"

void overlay_scalar(const KernelCall *call, int job) {
    overlay_job(call, job);
}
