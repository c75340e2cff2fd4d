/* The ladder's rungs, and NPP as one more. Each turns RGBA into edges, with the border clamped. */
#ifndef WEFT_BENCH_LADDER_RUNGS_H
#define WEFT_BENCH_LADDER_RUNGS_H

#include "device/device.h"

/* All in the device's memory. Only rungs of three kernels use the two in the middle. */
typedef struct Stages {
    WeftImage source, gray, blurred, edges;
} Stages;

typedef struct Pass {
    const GpuProgram *program;
    const char *entry;
    int threads[2];
    int tile[2]; /* the pixels that a block makes; a height of 0 is the library's band */
} Pass;

typedef struct Rung {
    const char *number, *idea;
    Pass passes[3]; /* three, one, or none for the library's call */
} Rung;

/* Ends in {0}. */
extern const Rung rungs[];

static inline int rung_kernels(const Rung *rung) {
    return rung->passes[1].entry ? 3 : 1;
}

void rung_queue(WeftDevice *device, const Rung *rung, const Stages *stages);

/* NPP rounds its own way, so it is timed but not compared. `magnitude` is 16 bits deep. */
void npp_queue(WeftDevice *device, const Stages *stages, const WeftImage *magnitude);

#endif
