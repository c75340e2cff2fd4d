#include "kernels/tiles/cpu.h"

void plan_tiles_scalar(const KernelCall *call, int job) {
    plan_tiles_job(call, job);
}
