/* Devices: where the work runs. Every device gives the same bytes. */
#ifndef WEFT_DEVICE_H
#define WEFT_DEVICE_H

#include <weft/image.h>

#define WEFT_MAX_THREADS 1024

/* One thread at a time may use a device and the handles that were made on it. The exceptions are
 * destroying a handle (see core.h), and the calls below that say they are safe from any thread. */
typedef struct WeftDevice WeftDevice;

typedef struct WeftDeviceInfo {
    char name[32];         /* The name for WeftDeviceParams, such as "cpu:avx2" or "cuda:0". */
    char description[160]; /* A description to show to people. */
    WeftMemory memory;     /* The kind of memory that the device's own images are in. */
    bool is_gpu;
    uint64_t memory_bytes; /* The size of that memory, or 0 if it is the host's. */
    uint64_t reserved[4];
} WeftDeviceInfo;

typedef struct WeftDeviceParams {
    size_t size;
    /* "auto" (the default), "cpu", "cpu:scalar", "cpu:avx2", "cpu:avx512", "cpu:neon", "cuda[:N]"
     * or "opencl[:N]". "auto" takes the first that works of CUDA, OpenCL on a GPU, and the CPU. */
    const char *name;
    /* The number of threads for work on the host. The default, 0, means one for each core that the
     * process may use. */
    int threads;
    /* The caller's CUstream if the name is "cuda", or in-order cl_command_queue if it is "opencl".
     * The device then uses that queue's context and orders its work in that queue, which must
     * outlive the device and every handle made on it. Without a queue, CUDA uses the primary
     * context, as the CUDA runtime does. */
    void *queue;
    /* If true, a call whose images are all in a GPU's memory returns once its work is queued.
     * By default every call returns when its result is complete. */
    bool asynchronous;
    /* It is called, before weft_device_open returns, for a GPU that was skipped as unusable. */
    WeftWarn warn;
    void *user;
} WeftDeviceParams;

WEFT_API void weft_device_defaults(WeftDeviceParams *params, size_t size);

/* Returns how many cores the process may use. */
WEFT_API int weft_core_count(void);

/* Describes up to `capacity` of this machine's devices and returns how many there are. Whether
 * one can run the kernels shows only when it is opened. */
WEFT_API int weft_device_list(WeftDeviceInfo *devices, int capacity);

WEFT_API WeftStatus weft_device_open(const WeftDeviceParams *params, WeftDevice **device,
                                     WeftError *error);

/* Takes another reference to the device, which weft_device_close releases, and returns `device`.
 * It is safe from any thread. NULL is allowed. */
WEFT_API WeftDevice *weft_device_retain(WeftDevice *device);

/* Releases one reference to the device, and is safe from any thread. Releasing the last one waits
 * for queued work and frees the device. Every handle that was made on the device holds a reference,
 * but images do not: free them before the last reference goes. NULL is allowed. */
WEFT_API void weft_device_close(WeftDevice *device);

WEFT_API const WeftDeviceInfo *weft_device_info(const WeftDevice *device);

/* Returns the CUstream or cl_command_queue in which the device orders its work, or NULL on the
 * CPU. */
WEFT_API void *weft_device_queue(const WeftDevice *device);

/* Returns the CUcontext or cl_context of that queue, or NULL on the CPU. */
WEFT_API void *weft_device_context(const WeftDevice *device);

/* Waits for queued work, and reports its first failure. */
WEFT_API WeftStatus weft_device_finish(WeftDevice *device, WeftError *error);

/* Allocates the planes of an image whose format and size are set. If its `memory` is
 * WEFT_MEMORY_HOST, they are pinned (page-locked) and without row padding, so that copies run at
 * the speed of the bus. If it is the device's own kind of memory, they lie on the device.
 *
 * Both calls are safe from any thread, even while another thread uses the device. An image must not
 * be freed while queued work still uses it. */
WEFT_API WeftStatus weft_device_alloc_image(WeftDevice *device, WeftImage *image, WeftError *error);
WEFT_API void weft_device_free_image(WeftDevice *device, WeftImage *image);

/* Copies between images of one format and size, each on the host or on the device. */
WEFT_API WeftStatus weft_device_copy_image(WeftDevice *device, const WeftImage *source,
                                           const WeftImage *target, WeftError *error);

#endif
