#include "device/backend.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Without the memory for a batch, each launch is simply queued by itself. */
void device_begin_batch(WeftDevice *device) {
    if (!device->batch && device->backend->launch_batch)
        device->batch = calloc(1, sizeof *device->batch);
    if (device->batch)
        device->batch->is_open = true;
}

void device_end_batch(WeftDevice *device) {
    device_join(device);
    batch_flush(device);
    if (device->batch)
        device->batch->is_open = false;
}

void device_branch(WeftDevice *device, Branch branch) {
    if (batch_is_open(device->batch))
        device->batch->branch = branch;
}

bool device_has_branches(const WeftDevice *device) {
    return batch_is_open(device->batch);
}

void device_join(WeftDevice *device) {
    Batch *batch = device->batch;
    if (!batch_is_open(batch))
        return;
    batch->branch = BRANCH_MAIN;
    for (int branch = BRANCH_MAIN + 1; branch < BRANCH_COUNT; branch++) {
        batch->tails[BRANCH_MAIN] |= batch->tails[branch];
        batch->tails[branch] = 0;
    }
}

void batch_add_launch(WeftDevice *device, const Kernel *kernel, const KernelShape *shape,
                      const DeviceRef *buffers, const void *args) {
    Batch *batch = device->batch;
    if (batch->count == BATCH_LAUNCHES)
        batch_flush(device);
    assert(batch->count < BATCH_LAUNCHES);
    u64 *tail = &batch->tails[batch->branch];
    HeldLaunch *launch = &batch->launches[batch->count];
    assert(kernel->args_size <= sizeof launch->args);
    launch->kernel = kernel;
    launch->shape = *shape;
    launch->follows = *tail ? *tail : batch->tails[BRANCH_MAIN];
    memcpy(launch->buffers, buffers, kernel->buffer_count * sizeof *buffers);
    memcpy(launch->args, args, kernel->args_size);
    *tail = (u64)1 << batch->count++;
}

void batch_add_fence(WeftDevice *device, Fence *fence) {
    Batch *batch = device->batch;
    if (batch->fence_count == BATCH_FENCES)
        batch_flush(device);
    batch->fences[batch->fence_count++] = fence;
    if (device->is_urgent)
        batch_flush(device);
}

void batch_flush(WeftDevice *device) {
    Batch *batch = device->batch;
    if (!batch_is_open(batch))
        return;
    if (batch->count && !device->failure.status)
        device->backend->launch_batch(device, batch->launches, batch->count);
    for (int index = 0; index < batch->fence_count; index++)
        device->backend->fence_set(device, batch->fences[index], QUEUE_WORK);
    batch->count = batch->fence_count = 0;
    memset(batch->tails, 0, sizeof batch->tails);
}
