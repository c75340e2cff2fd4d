/* The functions that a back end provides. One that fails records the cause with device_fail.
 *
 * alloc, free, drain and fence_destroy may be called from any thread while another thread uses the
 * device, so they must not read or write the device's failure. */
#ifndef WEFT_DEVICE_BACKEND_H
#define WEFT_DEVICE_BACKEND_H

#include "base/error.h"
#include "device/batch.h"

#include <stdatomic.h>

enum { BACKEND_MAX_DEVICES = 32 };

typedef struct Backend {
    const char *name;
    bool has_addresses;
    /* If it finds no device, it may say why: with WEFT_ERROR_UNSUPPORTED if there is none to find,
     * or WEFT_ERROR_DEVICE if the driver is out of order. `absence` may be NULL. */
    int (*list)(WeftDeviceInfo infos[BACKEND_MAX_DEVICES], WeftError *absence);
    /* Opens entry `index` of the list, or the device of `queue`. If it leaves the device's `state`
     * set, close is called even after a failure. It fails if the device cannot run the kernels. */
    void (*open)(WeftDevice *device, int index, void *queue);
    void (*close)(WeftDevice *device);
    void *(*alloc)(WeftDevice *device, size_t bytes, bool pinned);
    void (*free)(WeftDevice *device, void *handle, bool pinned);
    size_t (*free_bytes)(WeftDevice *device);
    void (*copy)(WeftDevice *device, Queue queue, const DeviceCopy *copy);
    void (*launch)(WeftDevice *device, const Kernel *kernel, const KernelShape *shape,
                   const DeviceRef *buffers, const void *args);
    /* This is NULL if the back end gains nothing from batches. */
    void (*launch_batch)(WeftDevice *device, const HeldLaunch *launches, int count);
    /* These are NULL if the back end has no surfaces. The shape is the width, the height and the
     * bytes per pixel. */
    void (*measure_surface)(WeftDevice *device, void *surface, size_t shape[3]);
    void (*copy_surface)(WeftDevice *device, const SurfaceCopy *copy);
    /* These are NULL if work is done at the time it is queued. */
    void (*finish)(WeftDevice *device);
    void (*drain)(WeftDevice *device);
    void (*fence_set)(WeftDevice *device, Fence *fence, Queue queue);
    void (*fence_hold_queue)(WeftDevice *device, const Fence *fence, Queue queue);
    void (*fence_wait)(WeftDevice *device, const Fence *fence);
    void (*fence_destroy)(WeftDevice *device, const Fence *fence);
} Backend;

struct WeftDevice {
    const Backend *backend;
    atomic_int references;
    void *state;
    void *context;
    void *queues[QUEUE_COUNT];
    bool is_urgent;     /* QUEUE_URGENT stands in for QUEUE_WORK. */
    Fence urgent_fence; /* It marks where urgent work may start, and then where it ends. */
    WeftDeviceInfo info;
    BlockLimits limits;
    bool asynchronous;
    Pool *pool;
    Batch *batch;      /* It is NULL until the first batch. */
    WeftError failure; /* The first failure since device_status was last called. */
    struct {
        DeviceRef memory;
        size_t bytes;
    } scratch[DEVICE_SCRATCH_SLOTS];
};

/* Divides a launch into blocks that are within the limits. */
KernelShape kernel_shape(const Kernel *kernel, const void *args, BlockLimits limits);

extern const Backend backend_cpu, backend_cuda, backend_opencl;

#define device_fail(device, code, ...)                                                             \
    error_set((device)->failure.status ? NULL : &(device)->failure, code, __VA_ARGS__)

#endif
