/* The one interface to every back end.
 *
 * Calls that queue work return nothing. The device records its first failure, skips later work, and
 * reports the failure from device_status or device_finish. On the CPU, work is done at the time it
 * is queued.
 *
 * One thread at a time may use a device, except for the calls that allocate and free memory,
 * fence_destroy and device_drain, which are safe from any thread. A handle takes a reference with
 * weft_device_retain. Its destroy function calls device_drain, frees what it owns, and ends with
 * weft_device_close. */
#ifndef WEFT_DEVICE_DEVICE_H
#define WEFT_DEVICE_DEVICE_H

#include "base/pool.h"
#include "kernels/kernel.h"

#include <weft/device.h>

/* An address on the device. The handle may be opaque, so arithmetic is done on the offset. */
typedef struct DeviceRef {
    void *handle;
    size_t offset;
} DeviceRef;

/* Kernels run in QUEUE_WORK. The next two let copies overlap them. The last is only reached through
 * device_begin_urgent, and only CUDA has it. */
typedef enum Queue { QUEUE_WORK, QUEUE_UPLOAD, QUEUE_DOWNLOAD, QUEUE_URGENT, QUEUE_COUNT } Queue;

typedef enum CopyKind { COPY_UPLOAD, COPY_DOWNLOAD, COPY_WITHIN } CopyKind;

/* A copy of rows. Its host memory must stay unchanged until the copy has run. Strides may be
 * negative, as in WeftPlane. If only one is, each row is queued by itself, which on a GPU is slow.
 */
typedef struct DeviceCopy {
    CopyKind kind;
    DeviceRef source, target;
    size_t source_stride, target_stride, row_bytes, rows;
} DeviceCopy;

/* A copy between rows on the device and the whole of a CUDA array or an OpenCL image. */
typedef struct SurfaceCopy {
    void *surface;
    DeviceRef rows; /* The rows have no padding. */
    size_t width, height, pixel_bytes;
    bool to_surface;
} SurfaceCopy;

/* A fence marks a point in a queue. Initialise it to zeros, and destroy it after use. A fence that
 * was never set counts as passed. */
typedef struct Fence {
    void *handle;
} Fence;

/* The memory is not cleared. After a failure the handle is NULL, which the freeing calls accept. */
WeftStatus device_alloc(WeftDevice *device, size_t bytes, DeviceRef *memory, WeftError *error);
void device_free(WeftDevice *device, DeviceRef memory);
WeftStatus device_alloc_pinned(WeftDevice *device, size_t bytes, void **memory, WeftError *error);
void device_free_pinned(WeftDevice *device, void *memory);

/* Returns the largest size that one more allocation can be expected to get. */
size_t device_free_bytes(WeftDevice *device);

void device_copy(WeftDevice *device, Queue queue, const DeviceCopy *copy);
void device_copy_surface(WeftDevice *device, const SurfaceCopy *copy);
void device_upload(WeftDevice *device, DeviceRef target, const void *source, size_t bytes);
void device_download(WeftDevice *device, void *target, DeviceRef source, size_t bytes);

/* `buffers` has kernel->buffer_count entries; unused ones may be zero. `args` is copied. */
void device_launch(WeftDevice *device, const Kernel *kernel, const DeviceRef *buffers,
                   const void *args);

/* In a batch, a device may hold launches back and queue them together, which pays if the same
 * kernels are launched again and again. Any other call that queues or waits sends them on first. A
 * fence in QUEUE_WORK may pass as late as the batch's end, and must stay in place until then. No
 * memory that a launch uses may be freed within its batch. */
void device_begin_batch(WeftDevice *device);
void device_end_batch(WeftDevice *device);

/* In a batch, launches go into the branch that was named last. A side branch starts after the main
 * branch's launches so far, and may then overlap the other branches until device_join, which also
 * returns to the main one. A device may ignore branches, so the order of the calls must serve too.
 */
typedef enum Branch { BRANCH_MAIN, BRANCH_SIDE, BRANCH_OTHER_SIDE, BRANCH_COUNT } Branch;
void device_branch(WeftDevice *device, Branch branch);
void device_join(WeftDevice *device);
bool device_has_branches(const WeftDevice *device); /* whether they overlap just now */

/* What goes into QUEUE_WORK between the first two calls is urgent. It starts after that queue's
 * earlier work. Later work may overlap it until device_join_urgent, and gives way to it. Its fences
 * are never put off. A device may ignore these calls. They are not for use within a batch. */
void device_begin_urgent(WeftDevice *device);
void device_end_urgent(WeftDevice *device);
void device_join_urgent(WeftDevice *device);

void fence_set(WeftDevice *device, Fence *fence, Queue queue);
void fence_hold_queue(WeftDevice *device, const Fence *fence, Queue queue);
void fence_wait(WeftDevice *device, const Fence *fence);
void fence_destroy(WeftDevice *device, Fence *fence);

/* These report the recorded failure and clear it. device_finish first waits for every queue. */
WeftStatus device_status(WeftDevice *device, WeftError *error);
WeftStatus device_finish(WeftDevice *device, WeftError *error);

/* Waits for the work queued so far. It leaves the recorded failure alone, since that may belong to
 * another thread. */
void device_drain(WeftDevice *device);

/* Returns the threads for work on the host, which every kind of device has. */
Pool *device_pool(const WeftDevice *device);
WeftMemory device_memory(const WeftDevice *device);
bool device_is_asynchronous(const WeftDevice *device);

/* Returns whether handles are plain addresses, so that a kernel can reach any memory from one
 * buffer argument. */
bool device_has_addresses(const WeftDevice *device);

/* Scratch memory is kept from call to call. Each slot is one block, which grows as needed. */
enum { DEVICE_SCRATCH_SLOTS = 16 };
WeftStatus device_scratch(WeftDevice *device, int slot, size_t bytes, DeviceRef *memory,
                          WeftError *error);

static inline bool image_is_surface(const WeftImage *image) {
    return image->memory == WEFT_MEMORY_CUDA_ARRAY || image->memory == WEFT_MEMORY_OPENCL_IMAGE;
}

/* Returns the kind of memory of the devices that can use this surface. */
static inline WeftMemory surface_memory(const WeftImage *surface) {
    return surface->memory == WEFT_MEMORY_CUDA_ARRAY ? WEFT_MEMORY_CUDA : WEFT_MEMORY_OPENCL;
}

static inline DeviceRef ref_plus(DeviceRef ref, size_t bytes) {
    return (DeviceRef){ref.handle, ref.offset + bytes};
}

/* Returns where a reference points, if its handle is an address. Within a bottom-up picture, the
 * offset may be negative. */
static inline u8 *ref_address(DeviceRef ref) {
    return ref.handle ? (u8 *)ref.handle + (ptrdiff_t)ref.offset : NULL;
}

static inline DeviceRef plane_ref(const WeftImage *image, int plane) {
    return (DeviceRef){image->planes[plane].data, image->planes[plane].offset};
}

#endif
