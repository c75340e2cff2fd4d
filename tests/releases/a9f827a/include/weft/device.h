/* Devices: where the work runs. Every device gives the same bytes. */
#ifndef WEFT_DEVICE_H
#define WEFT_DEVICE_H

#include <weft/image.h>

#define WEFT_MAX_THREADS 1024

/* One thread at a time may use a device and the handles that were made on it. */
typedef struct WeftDevice WeftDevice;

typedef struct WeftDeviceInfo {
    char name[32];         /* as WeftDeviceParams takes it: "cpu:avx2", "cuda:0" */
    char description[160]; /* for people */
    WeftMemory memory;     /* what its own images are in */
    bool is_gpu;
    uint64_t memory_bytes; /* 0 if that is the host's */
    uint64_t reserved[4];
} WeftDeviceInfo;

typedef struct WeftDeviceParams {
    size_t size;
    /* "auto" (the default), "cpu", "cpu:scalar", "cpu:avx2", "cpu:avx512", "cpu:neon", "cuda[:N]"
     * or "opencl[:N]". "auto" takes CUDA, then OpenCL on a GPU, then the CPU. */
    const char *name;
    /* For work on the host. 0, the default, means the cores that the process may use. */
    int threads;
    /* The caller's CUstream if the name is "cuda", or in-order cl_command_queue if it is "opencl".
     * The device then uses that queue's context, and orders its work in that queue, which must
     * outlive it. Without one, CUDA uses the primary context, as the CUDA runtime does. */
    void *queue;
    /* If true, a call whose images are all in a GPU's memory returns once its work is queued.
     * By default every call returns when its result is complete. */
    bool asynchronous;
} WeftDeviceParams;

WEFT_API void weft_device_defaults(WeftDeviceParams *params, size_t size);

/* How many cores the process may use. */
WEFT_API int weft_core_count(void);

/* Describes up to `capacity` of this machine's devices and returns how many there are. */
WEFT_API int weft_device_list(WeftDeviceInfo *devices, int capacity);

WEFT_API WeftStatus weft_device_open(const WeftDeviceParams *params, WeftDevice **device,
                                     WeftError *error);

/* Waits for queued work. Destroy what was made on the device first. NULL is fine. */
WEFT_API void weft_device_close(WeftDevice *device);

WEFT_API const WeftDeviceInfo *weft_device_info(const WeftDevice *device);

/* The CUstream or cl_command_queue in which the device orders its work; NULL on the CPU. */
WEFT_API void *weft_device_queue(const WeftDevice *device);

/* The CUcontext or cl_context of that queue; NULL on the CPU. */
WEFT_API void *weft_device_context(const WeftDevice *device);

/* Waits for queued work, and reports its first failure. */
WEFT_API WeftStatus weft_device_finish(WeftDevice *device, WeftError *error);

/* Gives an image whose format and size are set planes that suit the device. With `memory` set to
 * WEFT_MEMORY_HOST they are tight and pinned, so that copies run at the speed of the bus; with the
 * device's own kind of memory they lie on the device. */
WEFT_API WeftStatus weft_device_alloc_image(WeftDevice *device, WeftImage *image, WeftError *error);
WEFT_API void weft_device_free_image(WeftDevice *device, WeftImage *image);

/* Copies between images of one format and size, each on the host or on the device. */
WEFT_API WeftStatus weft_device_copy_image(WeftDevice *device, const WeftImage *source,
                                           const WeftImage *target, WeftError *error);

#endif
