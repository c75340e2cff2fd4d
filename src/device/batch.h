/* Launches that are held back, so that a back end can queue them in one call. */
#ifndef WEFT_DEVICE_BATCH_H
#define WEFT_DEVICE_BATCH_H

#include "device/device.h"

enum { BATCH_LAUNCHES = 64, BATCH_FENCES = 8 };

typedef struct HeldLaunch {
    const Kernel *kernel;
    KernelShape shape;
    u64 follows; /* Bit n is set if it must wait for launch n of its batch. */
    DeviceRef buffers[KERNEL_MAX_BUFFERS];
    _Alignas(8) u8 args[KERNEL_MAX_ARGS_BYTES];
} HeldLaunch;

/* Sets of launches are bit masks. */
typedef struct Batch {
    bool is_open;
    int count, fence_count;
    Branch branch;
    u64 tails[BRANCH_COUNT]; /* What each branch's next launch follows; 0 if it has not forked. */
    Fence *fences[BATCH_FENCES];
    HeldLaunch launches[BATCH_LAUNCHES];
} Batch;

static inline bool batch_is_open(const Batch *batch) {
    return batch && batch->is_open;
}

/* These need an open batch. */
void batch_add_launch(WeftDevice *device, const Kernel *kernel, const KernelShape *shape,
                      const DeviceRef *buffers, const void *args);
void batch_add_fence(WeftDevice *device, Fence *fence);

/* Queues whatever is held back. An open batch stays open. */
void batch_flush(WeftDevice *device);

#endif
