#include "kernels/fill/cpu.h"

void coverage_scalar(const KernelCall *call, int job) {
    coverage_job(call, job);
}

void fill_scalar(const KernelCall *call, int job) {
    fill_job(call, job);
}
