/* The functions of device.h, which check for a recorded failure and then call the back end. */
#include "device/backend.h"

#include "base/util.h"

WeftStatus device_status(WeftDevice *device, WeftError *error) {
    const WeftStatus status = device->failure.status;
    if (status)
        error_set(error, status, "%s: %s", device->info.name, device->failure.message);
    device->failure.status = WEFT_OK;
    return status;
}

WeftStatus device_finish(WeftDevice *device, WeftError *error) {
    batch_flush(device);
    if (device->backend->finish)
        device->backend->finish(device);
    return device_status(device, error);
}

void device_drain(WeftDevice *device) {
    if (device->backend->drain)
        device->backend->drain(device);
}

static WeftStatus allocate(WeftDevice *device, size_t bytes, bool pinned, void **handle,
                           WeftError *error) {
    *handle = device->backend->alloc(device, MAX(bytes, 1), pinned);
    if (*handle)
        return WEFT_OK;
    return FAIL(error, WEFT_ERROR_MEMORY, "%s: out of memory for %zu MiB more", device->info.name,
                DIVIDE_UP(bytes, 1 << 20));
}

WeftStatus device_alloc(WeftDevice *device, size_t bytes, DeviceRef *memory, WeftError *error) {
    memory->offset = 0;
    return allocate(device, bytes, false, &memory->handle, error);
}

void device_free(WeftDevice *device, DeviceRef memory) {
    if (memory.handle)
        device->backend->free(device, memory.handle, false);
}

WeftStatus device_alloc_pinned(WeftDevice *device, size_t bytes, void **memory, WeftError *error) {
    return allocate(device, bytes, true, memory, error);
}

void device_free_pinned(WeftDevice *device, void *memory) {
    if (memory)
        device->backend->free(device, memory, true);
}

size_t device_free_bytes(WeftDevice *device) {
    return device->backend->free_bytes(device);
}

WeftStatus device_scratch(WeftDevice *device, int slot, size_t bytes, DeviceRef *memory,
                          WeftError *error) {
    if (bytes > device->scratch[slot].bytes || !device->scratch[slot].memory.handle) {
        TRY(device_finish(device, error));
        device_free(device, device->scratch[slot].memory);
        TRY(device_alloc(device, bytes, &device->scratch[slot].memory, error));
        device->scratch[slot].bytes = bytes;
    }
    *memory = device->scratch[slot].memory;
    return WEFT_OK;
}

/* Returns the copy of `count` rows that starts at row `first`. */
static DeviceCopy rows_from(DeviceCopy copy, size_t first, size_t count) {
    copy.source.offset += first * copy.source_stride;
    copy.target.offset += first * copy.target_stride;
    copy.rows = count;
    return copy;
}

static void copy_row_by_row(WeftDevice *device, Queue queue, const DeviceCopy *copy) {
    for (size_t y = 0; y < copy->rows && !device->failure.status; y++) {
        DeviceCopy row = rows_from(*copy, y, 1);
        row.source_stride = row.target_stride = row.row_bytes;
        device->backend->copy(device, queue, &row);
    }
}

/* No driver takes a negative stride, so back ends are never given one. */
void device_copy(WeftDevice *device, Queue queue, const DeviceCopy *copy) {
    if (device->failure.status || !copy->row_bytes || !copy->rows)
        return;
    batch_flush(device);
    const bool is_bottom_up = (ptrdiff_t)copy->source_stride < 0;
    if (is_bottom_up != ((ptrdiff_t)copy->target_stride < 0)) {
        copy_row_by_row(device, queue, copy);
        return;
    }
    DeviceCopy rising = *copy;
    if (is_bottom_up) {
        rising = rows_from(*copy, copy->rows - 1, copy->rows);
        rising.source_stride = -copy->source_stride;
        rising.target_stride = -copy->target_stride;
    }
    if (rising.source_stride == rising.row_bytes && rising.target_stride == rising.row_bytes) {
        rising.row_bytes *= rising.rows;
        rising.rows = 1;
    }
    device->backend->copy(device, queue, &rising);
}

void device_copy_surface(WeftDevice *device, const SurfaceCopy *copy) {
    size_t shape[3] = {0};
    batch_flush(device);
    device->backend->measure_surface(device, copy->surface, shape);
    if (shape[0] != copy->width || shape[1] != copy->height || shape[2] != copy->pixel_bytes)
        device_fail(device, WEFT_ERROR_ARGUMENT,
                    "a surface is %zux%zu with %zu bytes a pixel; expected %zux%zu with %zu",
                    shape[0], shape[1], shape[2], copy->width, copy->height, copy->pixel_bytes);
    if (!device->failure.status)
        device->backend->copy_surface(device, copy);
}

void device_upload(WeftDevice *device, DeviceRef target, const void *source, size_t bytes) {
    const DeviceCopy copy = {COPY_UPLOAD, {(void *)source, 0}, target, bytes, bytes, bytes, 1};
    device_copy(device, QUEUE_WORK, &copy);
}

void device_download(WeftDevice *device, void *target, DeviceRef source, size_t bytes) {
    const DeviceCopy copy = {COPY_DOWNLOAD, source, {target, 0}, bytes, bytes, bytes, 1};
    device_copy(device, QUEUE_WORK, &copy);
}

KernelShape kernel_shape(const Kernel *kernel, const void *args, BlockLimits limits) {
    KernelShape shape = {
        .limits = limits, .entry = kernel->name, .blocks = {1, 1}, .threads = {1, 1}};
    kernel->shape(args, &shape);
    for (int axis = 1; axis >= 0; axis--)
        while (shape.threads[0] * shape.threads[1] > limits.threads &&
               shape.threads[axis] % 2 == 0) {
            shape.threads[axis] /= 2;
            shape.blocks[axis] *= 2;
        }
    return shape;
}

void device_launch(WeftDevice *device, const Kernel *kernel, const DeviceRef *buffers,
                   const void *args) {
    const KernelShape shape = kernel_shape(kernel, args, device->limits);
    if (device->failure.status || shape.blocks[0] <= 0 || shape.blocks[1] <= 0)
        return;
    if (batch_is_open(device->batch))
        batch_add_launch(device, kernel, &shape, buffers, args);
    else
        device->backend->launch(device, kernel, &shape, buffers, args);
}

void fence_set(WeftDevice *device, Fence *fence, Queue queue) {
    if (batch_is_open(device->batch) && queue == QUEUE_WORK)
        batch_add_fence(device, fence);
    else if (device->backend->fence_set)
        device->backend->fence_set(device, fence, queue);
}

void fence_hold_queue(WeftDevice *device, const Fence *fence, Queue queue) {
    batch_flush(device);
    if (fence->handle)
        device->backend->fence_hold_queue(device, fence, queue);
}

void fence_wait(WeftDevice *device, const Fence *fence) {
    batch_flush(device);
    if (fence->handle)
        device->backend->fence_wait(device, fence);
}

void fence_destroy(WeftDevice *device, Fence *fence) {
    if (fence->handle)
        device->backend->fence_destroy(device, fence);
    fence->handle = NULL;
}

void device_begin_urgent(WeftDevice *device) {
    if (!device->queues[QUEUE_URGENT])
        return;
    fence_set(device, &device->urgent_fence, QUEUE_WORK);
    fence_hold_queue(device, &device->urgent_fence, QUEUE_URGENT);
    device->is_urgent = true;
}

void device_end_urgent(WeftDevice *device) {
    if (device->is_urgent)
        fence_set(device, &device->urgent_fence, QUEUE_URGENT);
    device->is_urgent = false;
}

void device_join_urgent(WeftDevice *device) {
    fence_hold_queue(device, &device->urgent_fence, QUEUE_WORK);
}

Pool *device_pool(const WeftDevice *device) {
    return device->pool;
}

WeftMemory device_memory(const WeftDevice *device) {
    return device->info.memory;
}

bool device_is_asynchronous(const WeftDevice *device) {
    return device->asynchronous;
}

bool device_has_addresses(const WeftDevice *device) {
    return device->backend->has_addresses;
}
