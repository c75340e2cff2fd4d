#include "kernels/flow/cpu.h"

void flow_scalar(const KernelCall *call, int job) {
    flow_job(call, job);
}

void bend_scalar(const KernelCall *call, int job) {
    bend_job(call, job);
}
