/* The OpenCL back end, which compiles each kernel program the first time that it is used. */
#include "device/backend.h"

#include "base/util.h"
#include "device/driver.h"
#include "device/opencl_api.h"
#include "kernels/convert/args.h"
#include "kernels/table.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define NO_WAITS 0, NULL, NULL

/* OpenCL pins host memory only as a buffer that stays mapped. */
typedef struct Pinned {
    struct Pinned *next;
    void *buffer, *mapped;
} Pinned;

typedef struct OpenCl {
    OpenClApi api;
    void *id;
    bool borrowed;               /* The context and the work queue belong to the caller. */
    pthread_mutex_t pinned_lock; /* Any thread may allocate and free pinned memory. */
    Pinned *pinned;
    HandleCache programs, kernels;
} OpenCl;

static bool load(OpenClApi *api) {
#define AS_NAME(result, name, parameters) #name,
    static const char *const names[] = {OPENCL_FUNCTIONS(AS_NAME) NULL};
    return driver_load("libOpenCL.so.1", names, api);
}

static bool succeeded(WeftDevice *device, int result, const char *call) {
    if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY)
        device_fail(device, WEFT_ERROR_MEMORY, "out of memory in %s", call);
    else if (result)
        device_fail(device, WEFT_ERROR_DEVICE, "%s failed with OpenCL error %d", call, result);
    return !result;
}
#define CALL(name, ...) succeeded(device, cl->api.name(__VA_ARGS__), #name)

static int find_device_ids(const OpenClApi *api, void *ids[BACKEND_MAX_DEVICES]) {
    /* PoCL sets its devices up when first asked, and meanwhile gives other threads empty ones. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    void *platforms[BACKEND_MAX_DEVICES];
    uint32_t platform_count = 0, count = 0;
    pthread_mutex_lock(&lock);
    if (api->clGetPlatformIDs(BACKEND_MAX_DEVICES, platforms, &platform_count))
        platform_count = 0;
    for (uint32_t index = 0; index < MIN(platform_count, BACKEND_MAX_DEVICES); index++) {
        uint32_t found = 0;
        const uint32_t room = BACKEND_MAX_DEVICES - count;
        if (!api->clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, room, ids + count, &found))
            count += MIN(found, room);
    }
    pthread_mutex_unlock(&lock);
    return (int)count;
}

/* Numeric properties are at most 64 bits, and little-endian like every host that weft runs on. */
static uint64_t property(const OpenClApi *api, void *id, uint32_t name) {
    uint64_t value = 0;
    api->clGetDeviceInfo(id, name, sizeof value, &value, NULL);
    return value;
}

static void describe(const OpenClApi *api, void *id, int index, WeftDeviceInfo *info) {
    snprintf(info->name, sizeof info->name, "opencl:%d", index);
    api->clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof info->description, info->description, NULL);
    info->memory = WEFT_MEMORY_OPENCL;
    info->is_gpu = property(api, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
    info->memory_bytes = property(api, id, CL_DEVICE_GLOBAL_MEM_SIZE);
}

static int opencl_list(WeftDeviceInfo infos[BACKEND_MAX_DEVICES], WeftError *absence) {
    OpenClApi api;
    void *ids[BACKEND_MAX_DEVICES];
    const int count = load(&api) ? find_device_ids(&api, ids) : 0;
    if (!count)
        error_set(absence, WEFT_ERROR_UNSUPPORTED,
                  "no OpenCL driver offers one; install the GPU's driver and libOpenCL.so.1");
    for (int index = 0; index < count; index++)
        describe(&api, ids[index], index, &infos[index]);
    return count;
}

static void report_build_log(WeftDevice *device, void *program, const char *name) {
    const OpenCl *cl = device->state;
    size_t bytes = 0;
    cl->api.clGetProgramBuildInfo(program, cl->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        cl->api.clGetProgramBuildInfo(program, cl->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    /* A message is one line, and the first error explains the others. */
    const char *cause = log ? strstr(log, "error") : NULL;
    cause = cause ? cause : log && *log ? log + strspn(log, "\r\n") : "it gives no reason";
    device_fail(device, WEFT_ERROR_DEVICE,
                "the driver of %s cannot build the %s kernels: %.*s; update it to one with OpenCL "
                "1.2 or newer",
                device->info.description, name, (int)MIN(strcspn(cause, "\r\n"), 400), cause);
    free(log);
}

static void *find_program(WeftDevice *device, const GpuProgram *source) {
    OpenCl *cl = device->state;
    void *program = handle_cache_find(&cl->programs, source);
    if (program)
        return program;
    int result = 0;
    program = cl->api.clCreateProgramWithSource(device->context, 1, &source->opencl_source, NULL,
                                                &result);
    if (!succeeded(device, result, "clCreateProgramWithSource"))
        return NULL;
    const bool has_ptx = property(&cl->api, cl->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 7;
    /* With no launch bounds, NVIDIA's compiler takes so many registers that few blocks fit. */
    char options[128];
    snprintf(options, sizeof options, "-cl-std=CL1.2 -w%s%s",
             has_ptx ? " -DHAVE_PTX -cl-nv-maxrregcount=128" : "",
             device->limits.shared_bytes < USUAL_SHARED_BYTES ? " -DLITTLE_SHARED_MEMORY" : "");
    if (cl->api.clBuildProgram(program, 1, &cl->id, options, NULL, NULL)) {
        report_build_log(device, program, source->name);
        cl->api.clReleaseProgram(program);
        return NULL;
    }
    handle_cache_add(&cl->programs, source, program);
    return program;
}

static void *find_kernel(WeftDevice *device, const GpuProgram *source, const char *entry) {
    OpenCl *cl = device->state;
    void *kernel = handle_cache_find(&cl->kernels, entry);
    void *program = kernel ? NULL : find_program(device, source);
    if (program) {
        int result = 0;
        kernel = cl->api.clCreateKernel(program, entry, &result);
        if (succeeded(device, result, entry))
            handle_cache_add(&cl->kernels, entry, kernel);
    }
    return kernel;
}

static uint64_t kernel_property(WeftDevice *device, void *entry, uint32_t name) {
    const OpenCl *cl = device->state;
    uint64_t value = 0;
    CALL(clGetKernelWorkGroupInfo, entry, cl->id, name, sizeof value, &value, NULL);
    return value;
}

/* Returns the kernel's entry point, or NULL after a failure. One that needs many registers may
 * allow smaller work-groups than its device does, and then the launch gets another shape. */
static void *fit_kernel(WeftDevice *device, const Kernel *kernel, const void *args,
                        KernelShape *shape) {
    const OpenCl *cl = device->state;
    for (void *entry; (entry = find_kernel(device, kernel->program, shape->entry));) {
        const uint64_t threads = kernel_property(device, entry, CL_KERNEL_WORK_GROUP_SIZE);
        const uint64_t bytes = kernel_property(device, entry, CL_KERNEL_LOCAL_MEM_SIZE);
        if (threads < LEAST_BLOCK_THREADS)
            device_fail(device, WEFT_ERROR_DEVICE,
                        "%s allows the %s kernel work-groups of %d, and it needs %d; use another "
                        "device",
                        device->info.description, kernel->name, (int)threads, LEAST_BLOCK_THREADS);
        if (bytes > property(&cl->api, cl->id, CL_DEVICE_LOCAL_MEM_SIZE))
            device_fail(device, WEFT_ERROR_DEVICE,
                        "%s lacks the %d KiB of local memory that the %s kernel needs; use another "
                        "device",
                        device->info.description, (int)DIVIDE_UP(bytes, 1024), kernel->name);
        if (device->failure.status)
            return NULL;
        if ((uint64_t)shape->threads[0] * (uint64_t)shape->threads[1] <= threads)
            return entry;
        *shape =
            kernel_shape(kernel, args, (BlockLimits){(int)threads, shape->limits.shared_bytes});
    }
    return NULL;
}

static void read_limits(WeftDevice *device) {
    enum { MOST_DIMENSIONS = 16 };
    const OpenCl *cl = device->state;
    size_t sides[MOST_DIMENSIONS] = {0};
    CALL(clGetDeviceInfo, cl->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    const uint64_t threads = property(&cl->api, cl->id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    const uint64_t bytes = property(&cl->api, cl->id, CL_DEVICE_LOCAL_MEM_SIZE);
    BlockLimits *limits = &device->limits;
    limits->threads = (int)MIN(MIN(threads, USUAL_BLOCK_THREADS), MIN(sides[0], sides[1]));
    limits->shared_bytes = (int)MIN(bytes, USUAL_SHARED_BYTES);
    if (limits->threads < LEAST_BLOCK_THREADS)
        device_fail(device, WEFT_ERROR_DEVICE,
                    "%s allows work-groups of %d, and the kernels need %d; use another device",
                    device->info.description, limits->threads, LEAST_BLOCK_THREADS);
    if (limits->shared_bytes < LEAST_SHARED_BYTES)
        device_fail(device, WEFT_ERROR_DEVICE,
                    "%s has %d KiB of local memory, and the kernels need %d; use another device",
                    device->info.description, limits->shared_bytes >> 10, LEAST_SHARED_BYTES >> 10);
}

static void adopt_queue(WeftDevice *device, void *queue) {
    OpenCl *cl = device->state;
    uint64_t properties = 0;
    cl->borrowed = true;
    device->queues[QUEUE_WORK] = queue;
    CALL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof device->context, &device->context,
         NULL);
    CALL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof cl->id, &cl->id, NULL);
    CALL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        device_fail(device, WEFT_ERROR_ARGUMENT, "the queue is out of order; pass an in-order one");
}

static void opencl_open(WeftDevice *device, int index, void *queue) {
    OpenCl *cl = calloc(1, sizeof *cl);
    if (!cl || !load(&cl->api)) {
        device_fail(device, cl ? WEFT_ERROR_DEVICE : WEFT_ERROR_MEMORY, "cannot load the driver");
        free(cl);
        return;
    }
    device->state = cl;
    pthread_mutex_init(&cl->pinned_lock, NULL);
    void *ids[BACKEND_MAX_DEVICES] = {0};
    const int count = find_device_ids(&cl->api, ids);
    int result = 0;
    if (queue) {
        adopt_queue(device, queue);
        for (int other = 0; other < count; other++)
            index = ids[other] == cl->id ? other : index;
    } else {
        cl->id = ids[index];
        device->context = cl->api.clCreateContext(NULL, 1, &cl->id, NULL, NULL, &result);
        succeeded(device, result, "clCreateContext");
    }
    describe(&cl->api, cl->id, index, &device->info);
    for (int kind = 0; kind < QUEUE_URGENT && !device->failure.status; kind++) {
        if (!device->queues[kind])
            device->queues[kind] =
                cl->api.clCreateCommandQueue(device->context, cl->id, 0, &result);
        succeeded(device, result, "clCreateCommandQueue");
    }
    read_limits(device);
    /* "auto" must know now whether a GPU's compiler takes the kernels. Building all of them takes
     * seconds, so a small one that most work needs anyway stands for them. */
    KernelShape shape = kernel_shape(&kernel_copy, &(CopyArgs){0}, device->limits);
    if (device->info.is_gpu && !device->failure.status)
        fit_kernel(device, &kernel_copy, &(CopyArgs){0}, &shape);
}

static void opencl_close(WeftDevice *device) {
    OpenCl *cl = device->state;
    for (int index = 0; index < cl->kernels.count; index++)
        cl->api.clReleaseKernel(cl->kernels.handles[index]);
    for (int index = 0; index < cl->programs.count; index++)
        cl->api.clReleaseProgram(cl->programs.handles[index]);
    for (int kind = cl->borrowed ? QUEUE_WORK + 1 : 0; kind < QUEUE_COUNT; kind++)
        if (device->queues[kind])
            cl->api.clReleaseCommandQueue(device->queues[kind]);
    if (device->context && !cl->borrowed)
        cl->api.clReleaseContext(device->context);
    pthread_mutex_destroy(&cl->pinned_lock);
    free(cl);
}

static void *opencl_alloc(WeftDevice *device, size_t bytes, bool pinned) {
    OpenCl *cl = device->state;
    const uint64_t flags = CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0);
    void *buffer = cl->api.clCreateBuffer(device->context, flags, bytes, NULL, NULL);
    if (!pinned || !buffer)
        return buffer;
    Pinned *entry = malloc(sizeof *entry);
    void *mapped = entry ? cl->api.clEnqueueMapBuffer(device->queues[QUEUE_UPLOAD], buffer, true,
                                                      CL_MAP_READ_WRITE, 0, bytes, NO_WAITS, NULL)
                         : NULL;
    if (!mapped) {
        cl->api.clReleaseMemObject(buffer);
        free(entry);
        return NULL;
    }
    pthread_mutex_lock(&cl->pinned_lock);
    *entry = (Pinned){cl->pinned, buffer, mapped};
    cl->pinned = entry;
    pthread_mutex_unlock(&cl->pinned_lock);
    return mapped;
}

static void opencl_free(WeftDevice *device, void *handle, bool pinned) {
    OpenCl *cl = device->state;
    if (pinned) {
        pthread_mutex_lock(&cl->pinned_lock);
        Pinned **link = &cl->pinned;
        while (*link && (*link)->mapped != handle)
            link = &(*link)->next;
        Pinned *entry = *link;
        if (entry)
            *link = entry->next;
        pthread_mutex_unlock(&cl->pinned_lock);
        if (!entry)
            return;
        handle = entry->buffer;
        cl->api.clEnqueueUnmapMemObject(device->queues[QUEUE_UPLOAD], handle, entry->mapped,
                                        NO_WAITS);
        free(entry);
    }
    cl->api.clReleaseMemObject(handle);
}

/* OpenCL cannot report free memory, so this returns its limit for one allocation, which is a
 * fraction of the device's memory. */
static size_t opencl_free_bytes(WeftDevice *device) {
    const OpenCl *cl = device->state;
    return property(&cl->api, cl->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
}

static void copy_row(WeftDevice *device, void *queue, DeviceRef from, DeviceRef to,
                     const DeviceCopy *copy) {
    const OpenCl *cl = device->state;
    if (copy->kind == COPY_UPLOAD)
        CALL(clEnqueueWriteBuffer, queue, to.handle, false, to.offset, copy->row_bytes,
             ref_address(from), NO_WAITS);
    else if (copy->kind == COPY_DOWNLOAD)
        CALL(clEnqueueReadBuffer, queue, from.handle, false, from.offset, copy->row_bytes,
             ref_address(to), NO_WAITS);
    else
        CALL(clEnqueueCopyBuffer, queue, from.handle, to.handle, from.offset, to.offset,
             copy->row_bytes, NO_WAITS);
}

static void opencl_copy(WeftDevice *device, Queue kind, const DeviceCopy *copy) {
    const OpenCl *cl = device->state;
    void *queue = device->queues[kind];
    const DeviceRef from = copy->source, to = copy->target;
    const size_t from_origin[3] = {from.offset}, to_origin[3] = {to.offset}, zero[3] = {0};
    /* NVIDIA's driver requires a whole stride after the last row too, so that row is copied
     * separately. */
    const size_t region[3] = {copy->row_bytes, copy->rows - 1, 1};
    copy_row(device, queue, ref_plus(from, region[1] * copy->source_stride),
             ref_plus(to, region[1] * copy->target_stride), copy);
    if (copy->rows == 1)
        return;
    if (copy->kind == COPY_UPLOAD)
        CALL(clEnqueueWriteBufferRect, queue, to.handle, false, to_origin, zero, region,
             copy->target_stride, 0, copy->source_stride, 0, ref_address(from), NO_WAITS);
    else if (copy->kind == COPY_DOWNLOAD)
        CALL(clEnqueueReadBufferRect, queue, from.handle, false, from_origin, zero, region,
             copy->source_stride, 0, copy->target_stride, 0, ref_address(to), NO_WAITS);
    else
        CALL(clEnqueueCopyBufferRect, queue, from.handle, to.handle, from_origin, to_origin, region,
             copy->source_stride, 0, copy->target_stride, 0, NO_WAITS);
}

static void opencl_measure_surface(WeftDevice *device, void *surface, size_t shape[3]) {
    static const uint32_t names[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_ELEMENT_SIZE};
    const OpenCl *cl = device->state;
    for (int index = 0; index < 3; index++)
        CALL(clGetImageInfo, surface, names[index], sizeof *shape, &shape[index], NULL);
}

static void opencl_copy_surface(WeftDevice *device, const SurfaceCopy *copy) {
    const OpenCl *cl = device->state;
    void *queue = device->queues[QUEUE_WORK];
    const size_t origin[3] = {0}, region[3] = {copy->width, copy->height, 1};
    if (copy->to_surface)
        CALL(clEnqueueCopyBufferToImage, queue, copy->rows.handle, copy->surface, copy->rows.offset,
             origin, region, NO_WAITS);
    else
        CALL(clEnqueueCopyImageToBuffer, queue, copy->surface, copy->rows.handle, origin, region,
             copy->rows.offset, NO_WAITS);
}

static void opencl_launch(WeftDevice *device, const Kernel *kernel, const KernelShape *usual,
                          const DeviceRef *buffers, const void *args) {
    const OpenCl *cl = device->state;
    KernelShape shape = *usual;
    void *entry = fit_kernel(device, kernel, args, &shape);
    if (!entry)
        return;
    uint32_t slot = 0;
    for (int index = 0; index < kernel->buffer_count; index++) {
        const uint64_t offset = buffers[index].offset;
        CALL(clSetKernelArg, entry, slot++, sizeof(void *), &buffers[index].handle);
        CALL(clSetKernelArg, entry, slot++, sizeof offset, &offset);
    }
    const size_t group[2] = {(size_t)shape.threads[0], (size_t)shape.threads[1]};
    const size_t all[2] = {group[0] * (size_t)shape.blocks[0], group[1] * (size_t)shape.blocks[1]};
    if (CALL(clSetKernelArg, entry, slot, kernel->args_size, args) && !device->failure.status)
        CALL(clEnqueueNDRangeKernel, device->queues[QUEUE_WORK], entry, 2, NULL, all, group,
             NO_WAITS);
}

static void opencl_finish(WeftDevice *device) {
    const OpenCl *cl = device->state;
    for (int kind = 0; kind < QUEUE_COUNT && device->queues[kind]; kind++)
        CALL(clFinish, device->queues[kind]);
}

static void opencl_drain(WeftDevice *device) {
    const OpenCl *cl = device->state;
    for (int kind = 0; kind < QUEUE_COUNT && device->queues[kind]; kind++)
        cl->api.clFinish(device->queues[kind]);
}

static void opencl_fence_set(WeftDevice *device, Fence *fence, Queue queue) {
    const OpenCl *cl = device->state;
    fence_destroy(device, fence);
    CALL(clEnqueueMarkerWithWaitList, device->queues[queue], 0, NULL, &fence->handle);
    /* Another queue may wait only for work that was flushed. */
    CALL(clFlush, device->queues[queue]);
}

static void opencl_fence_hold_queue(WeftDevice *device, const Fence *fence, Queue queue) {
    const OpenCl *cl = device->state;
    CALL(clEnqueueBarrierWithWaitList, device->queues[queue], 1, &fence->handle, NULL);
}

static void opencl_fence_wait(WeftDevice *device, const Fence *fence) {
    const OpenCl *cl = device->state;
    CALL(clWaitForEvents, 1, &fence->handle);
}

static void opencl_fence_destroy(WeftDevice *device, const Fence *fence) {
    ((OpenCl *)device->state)->api.clReleaseEvent(fence->handle);
}

const Backend backend_opencl = {
    .name = "opencl",
    .list = opencl_list,
    .open = opencl_open,
    .close = opencl_close,
    .alloc = opencl_alloc,
    .free = opencl_free,
    .free_bytes = opencl_free_bytes,
    .copy = opencl_copy,
    .measure_surface = opencl_measure_surface,
    .copy_surface = opencl_copy_surface,
    .launch = opencl_launch,
    .finish = opencl_finish,
    .drain = opencl_drain,
    .fence_set = opencl_fence_set,
    .fence_hold_queue = opencl_fence_hold_queue,
    .fence_wait = opencl_fence_wait,
    .fence_destroy = opencl_fence_destroy,
};
