/* What a back end provides. A call that fails records why with device_fail. */
#ifndef WEFT_DEVICE_BACKEND_H
#define WEFT_DEVICE_BACKEND_H

#include "base/error.h"
#include "device/device.h"

enum { BACKEND_MAX_DEVICES = 32 };

typedef struct Backend {
    const char *name;
    bool has_addresses;
    int (*list)(WeftDeviceInfo infos[BACKEND_MAX_DEVICES]);
    /* Opens entry `index` of the list, or the device of `queue`. close follows even a failure. */
    void (*open)(WeftDevice *device, int index, void *queue);
    void (*close)(WeftDevice *device);
    void *(*alloc)(WeftDevice *device, size_t bytes, bool pinned);
    void (*free)(WeftDevice *device, void *handle, bool pinned);
    size_t (*free_bytes)(WeftDevice *device);
    void (*copy)(WeftDevice *device, Queue queue, const DeviceCopy *copy);
    void (*launch)(WeftDevice *device, const Kernel *kernel, const KernelShape *shape,
                   const DeviceRef *buffers, const void *args);
    /* NULL without surfaces. The shape is width, height and the bytes of a pixel. */
    void (*measure_surface)(WeftDevice *device, void *surface, size_t shape[3]);
    void (*copy_surface)(WeftDevice *device, const SurfaceCopy *copy);
    /* NULL where work is done as it is queued. */
    void (*finish)(WeftDevice *device);
    void (*fence_set)(WeftDevice *device, Fence *fence, Queue queue);
    void (*fence_hold_queue)(WeftDevice *device, const Fence *fence, Queue queue);
    void (*fence_wait)(WeftDevice *device, const Fence *fence);
    void (*fence_destroy)(WeftDevice *device, const Fence *fence);
} Backend;

struct WeftDevice {
    const Backend *backend;
    void *state;
    void *context;
    void *queues[QUEUE_COUNT];
    WeftDeviceInfo info;
    bool asynchronous;
    Pool *pool;
    WeftError failure;
    struct {
        DeviceRef memory;
        size_t bytes;
    } scratch[DEVICE_SCRATCH_SLOTS];
};

extern const Backend backend_cpu, backend_cuda, backend_opencl;

#define device_fail(device, code, ...)                                                             \
    error_set((device)->failure.status ? NULL : &(device)->failure, code, __VA_ARGS__)

#endif
