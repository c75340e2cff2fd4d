/* The CUDA back end, which uses the driver API. */
#include "device/backend.h"

#include "base/util.h"
#include "device/cuda_graphs.h"
#include "device/driver.h"
#include "kernels/cuda_arch.h"
#include "kernels/table.h"

#include <stdio.h>

typedef struct Cuda {
    CudaApi api;
    int ordinal;
    bool borrowed; /* The context and the work queue belong to the caller. */
    HandleCache modules, functions;
    CudaGraphs graphs;
} Cuda;

static const char *error_text(const CudaApi *api, int result) {
    const char *text = NULL;
    api->cuGetErrorString(result, &text);
    return text ? text : "unknown error";
}

static WeftStatus load(CudaApi *api, WeftError *error) {
#define AS_NAME(name, parameters) #name,
    static const char *const names[] = {CUDA_FUNCTIONS(AS_NAME) NULL};
    if (!WEFT_OLDEST_CUDA_ARCH)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "this build has no CUDA kernels; use OpenCL, or build with nvcc");
    if (!driver_load("libcuda.so.1", names, api))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "NVIDIA's driver (libcuda.so.1) is missing or too old; install a current one");
    const int result = api->cuInit(0);
    if (result == CUDA_NO_DEVICE || result == CUDA_STUB_LIBRARY)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "NVIDIA's driver finds no card");
    if (result)
        return FAIL(error, WEFT_ERROR_DEVICE,
                    "NVIDIA's driver does not start: %s; restart the machine, or install the "
                    "driver again",
                    error_text(api, result));
    return WEFT_OK;
}

static bool succeeded(WeftDevice *device, int result, const char *call) {
    if (!result)
        return true;
    device_fail(device, result == CUDA_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY : WEFT_ERROR_DEVICE,
                "%s failed: %s", call, error_text(&((Cuda *)device->state)->api, result));
    return false;
}
#define CALL(name, ...) succeeded(device, cuda->api.name(__VA_ARGS__), #name)

/* Makes the device's context current until `leave`, which restores the calling thread's own. */
static Cuda *enter(WeftDevice *device) {
    Cuda *cuda = device->state;
    CALL(cuCtxPushCurrent_v2, device->context);
    return cuda;
}

/* The same for calls that must not record a failure. Call `leave` only if it returns true. */
static bool try_enter(const WeftDevice *device) {
    return !((const Cuda *)device->state)->api.cuCtxPushCurrent_v2(device->context);
}

static void leave(const Cuda *cuda) {
    void *context;
    cuda->api.cuCtxPopCurrent_v2(&context);
}

static void describe(const CudaApi *api, int ordinal, WeftDeviceInfo *info) {
    char model[128] = "";
    int major = 0, minor = 0;
    size_t bytes = 0;
    api->cuDeviceGetName(model, sizeof model, ordinal);
    api->cuDeviceGetAttribute(&major, CUDA_ATTRIBUTE_MAJOR, ordinal);
    api->cuDeviceGetAttribute(&minor, CUDA_ATTRIBUTE_MINOR, ordinal);
    api->cuDeviceTotalMem_v2(&bytes, ordinal);
    snprintf(info->name, sizeof info->name, "cuda:%d", ordinal);
    snprintf(info->description, sizeof info->description, "%s, sm_%d%d", model, major, minor);
    info->memory = WEFT_MEMORY_CUDA;
    info->is_gpu = true;
    info->memory_bytes = bytes;
}

static int cuda_list(WeftDeviceInfo infos[BACKEND_MAX_DEVICES], WeftError *absence) {
    CudaApi api = {0};
    int count = 0;
    if (load(&api, absence) || api.cuDeviceGetCount(&count))
        return 0;
    count = MIN(count, BACKEND_MAX_DEVICES);
    for (int index = 0, ordinal = 0; index < count && !api.cuDeviceGet(&ordinal, index); index++)
        describe(&api, ordinal, &infos[index]);
    return count;
}

/* A driver that loads lazily finds fault with a module only when a function is asked for. */
static bool loaded(WeftDevice *device, int result) {
    if (!result || result == CUDA_OUT_OF_MEMORY)
        return succeeded(device, result, "loading the kernels");
    device_fail(device, WEFT_ERROR_DEVICE, "%s cannot load this build's kernels: %s; %s",
                device->info.description, error_text(&((Cuda *)device->state)->api, result),
                result == CUDA_NO_BINARY_FOR_GPU
                    ? "build on this machine, or update NVIDIA's driver"
                    : "update NVIDIA's driver, or build with an nvcc that is no newer than it");
    return false;
}

static void *find_function(WeftDevice *device, const GpuProgram *program, const char *entry) {
    Cuda *cuda = device->state;
    void *function = handle_cache_find(&cuda->functions, entry);
    if (function)
        return function;
    void *module = handle_cache_find(&cuda->modules, program);
    if (!module) {
        if (!loaded(device, cuda->api.cuModuleLoadData(&module, program->cuda_image)))
            return NULL;
        handle_cache_add(&cuda->modules, program, module);
    }
    if (!loaded(device, cuda->api.cuModuleGetFunction(&function, module, entry)))
        return NULL;
    handle_cache_add(&cuda->functions, entry, function);
    return function;
}

static void cuda_open(WeftDevice *device, int index, void *queue) {
    Cuda *cuda = calloc(1, sizeof *cuda);
    if (!cuda || load(&cuda->api, NULL)) {
        device_fail(device, cuda ? WEFT_ERROR_DEVICE : WEFT_ERROR_MEMORY, "cannot load the driver");
        free(cuda);
        return;
    }
    device->state = cuda;
    device->queues[QUEUE_WORK] = queue;
    cuda->borrowed = queue;
    if (queue ? !CALL(cuStreamGetCtx, queue, &device->context)
              : !CALL(cuDeviceGet, &cuda->ordinal, index) ||
                    !CALL(cuDevicePrimaryCtxRetain, &device->context, cuda->ordinal)) {
        device->state = NULL;
        free(cuda);
        return;
    }
    enter(device);
    int major = 0, minor = 0;
    CALL(cuCtxGetDevice, &cuda->ordinal);
    CALL(cuDeviceGetAttribute, &major, CUDA_ATTRIBUTE_MAJOR, cuda->ordinal);
    CALL(cuDeviceGetAttribute, &minor, CUDA_ATTRIBUTE_MINOR, cuda->ordinal);
    describe(&cuda->api, cuda->ordinal, &device->info);
    if (major * 10 + minor < WEFT_OLDEST_CUDA_ARCH)
        device_fail(device, WEFT_ERROR_DEVICE,
                    "%s is older than this build's kernels, which need sm_%d; use OpenCL, or build "
                    "with an older nvcc",
                    device->info.description, WEFT_OLDEST_CUDA_ARCH);
    /* The work queue synchronises with the default stream, since simple callers fill their frames
     * there. */
    for (int kind = 0; kind < QUEUE_COUNT; kind++)
        if (!device->queues[kind])
            CALL(cuStreamCreateWithPriority, &device->queues[kind],
                 kind == QUEUE_WORK ? 0 : CUDA_STREAM_NON_BLOCKING,
                 kind == QUEUE_URGENT ? CUDA_HIGH_PRIORITY : 0);
    /* Only the driver knows whether it can run this build's code. All programs are compiled alike,
     * so a small one that most work needs anyway stands for them. */
    if (!device->failure.status)
        find_function(device, kernel_copy.program, kernel_copy.name);
    leave(cuda);
}

static void cuda_close(WeftDevice *device) {
    Cuda *cuda = enter(device);
    cuda_graphs_release(&cuda->graphs, &cuda->api);
    for (int index = 0; index < cuda->modules.count; index++)
        cuda->api.cuModuleUnload(cuda->modules.handles[index]);
    for (int kind = cuda->borrowed ? QUEUE_WORK + 1 : 0; kind < QUEUE_COUNT; kind++)
        if (device->queues[kind])
            cuda->api.cuStreamDestroy_v2(device->queues[kind]);
    leave(cuda);
    if (!cuda->borrowed)
        cuda->api.cuDevicePrimaryCtxRelease_v2(cuda->ordinal);
    free(cuda);
}

static void *cuda_alloc(WeftDevice *device, size_t bytes, bool pinned) {
    const Cuda *cuda = device->state;
    if (!try_enter(device))
        return NULL;
    void *memory = NULL;
    if ((pinned ? cuda->api.cuMemAllocHost_v2 : cuda->api.cuMemAlloc_v2)(&memory, bytes))
        memory = NULL;
    leave(cuda);
    return memory;
}

static void cuda_free(WeftDevice *device, void *handle, bool pinned) {
    const Cuda *cuda = device->state;
    if (!try_enter(device))
        return;
    (pinned ? cuda->api.cuMemFreeHost : cuda->api.cuMemFree_v2)(handle);
    leave(cuda);
}

static size_t cuda_free_bytes(WeftDevice *device) {
    const Cuda *cuda = enter(device);
    size_t available = 0, total = 0;
    CALL(cuMemGetInfo_v2, &available, &total);
    leave(cuda);
    return available;
}

static void *stream_of(const WeftDevice *device, Queue queue) {
    return device->queues[queue == QUEUE_WORK && device->is_urgent ? QUEUE_URGENT : queue];
}

static CudaCopySide copy_side(DeviceRef ref, size_t stride, bool on_host) {
    return (CudaCopySide){.memory_type = on_host ? CUDA_MEMORY_HOST : CUDA_MEMORY_DEVICE,
                          .host = ref_address(ref),
                          .device = (uintptr_t)ref_address(ref),
                          .pitch = stride};
}

static void cuda_copy(WeftDevice *device, Queue queue, const DeviceCopy *copy) {
    const Cuda *cuda = enter(device);
    const CudaCopy2D rows = {
        copy_side(copy->source, copy->source_stride, copy->kind == COPY_UPLOAD),
        copy_side(copy->target, copy->target_stride, copy->kind == COPY_DOWNLOAD), copy->row_bytes,
        copy->rows};
    if (copy->rows == 1)
        CALL(cuMemcpyAsync, ref_address(copy->target), ref_address(copy->source), copy->row_bytes,
             stream_of(device, queue));
    else
        CALL(cuMemcpy2DAsync_v2, &rows, stream_of(device, queue));
    leave(cuda);
}

static void cuda_measure_surface(WeftDevice *device, void *surface, size_t shape[3]) {
    /* The indices are the CUarray_format values of unsigned and signed 8-bit and 16-bit
     * integers. */
    static const size_t sample_bytes[] = {[1] = 1, [2] = 2, [8] = 1, [9] = 2};
    const Cuda *cuda = enter(device);
    CudaArrayShape array = {0};
    CALL(cuArray3DGetDescriptor_v2, &array, surface);
    shape[0] = array.width;
    shape[1] = array.height;
    shape[2] =
        array.format < COUNT_OF(sample_bytes) ? sample_bytes[array.format] * array.channels : 0;
    leave(cuda);
}

static void cuda_copy_surface(WeftDevice *device, const SurfaceCopy *copy) {
    const Cuda *cuda = enter(device);
    const size_t row_bytes = copy->width * copy->pixel_bytes;
    const CudaCopySide rows = copy_side(copy->rows, row_bytes, false);
    const CudaCopySide array = {.memory_type = CUDA_MEMORY_ARRAY, .array = copy->surface};
    const CudaCopy2D whole = {copy->to_surface ? rows : array, copy->to_surface ? array : rows,
                              row_bytes, copy->height};
    CALL(cuMemcpy2DAsync_v2, &whole, stream_of(device, QUEUE_WORK));
    leave(cuda);
}

static void cuda_launch(WeftDevice *device, const Kernel *kernel, const KernelShape *shape,
                        const DeviceRef *buffers, const void *args) {
    const Cuda *cuda = enter(device);
    CudaLaunch launch;
    const CudaKernelNode *node = &launch.node;
    cuda_describe_launch(find_function(device, kernel->program, shape->entry), kernel, shape,
                         buffers, args, &launch);
    if (node->function)
        CALL(cuLaunchKernel, node->function, node->blocks[0], node->blocks[1], 1, node->threads[0],
             node->threads[1], 1, 0, stream_of(device, QUEUE_WORK), node->parameters, NULL);
    leave(cuda);
}

static void cuda_launch_batch(WeftDevice *device, const HeldLaunch *launches, int count) {
    Cuda *cuda = enter(device);
    void *functions[BATCH_LAUNCHES];
    for (int index = 0; index < count && !device->failure.status; index++)
        functions[index] =
            find_function(device, launches[index].kernel->program, launches[index].shape.entry);
    if (!device->failure.status)
        succeeded(device,
                  cuda_graphs_launch(&cuda->graphs, &cuda->api, launches, functions, count,
                                     stream_of(device, QUEUE_WORK)),
                  "launching a graph");
    leave(cuda);
}

static void cuda_finish(WeftDevice *device) {
    const Cuda *cuda = enter(device);
    for (int kind = 0; kind < QUEUE_COUNT; kind++)
        CALL(cuStreamSynchronize, device->queues[kind]);
    leave(cuda);
}

static void cuda_drain(WeftDevice *device) {
    const Cuda *cuda = device->state;
    if (!try_enter(device))
        return;
    for (int kind = 0; kind < QUEUE_COUNT && device->queues[kind]; kind++)
        cuda->api.cuStreamSynchronize(device->queues[kind]);
    leave(cuda);
}

static void cuda_fence_set(WeftDevice *device, Fence *fence, Queue queue) {
    const Cuda *cuda = enter(device);
    if (fence->handle || CALL(cuEventCreate, &fence->handle, CUDA_EVENT_DISABLE_TIMING))
        CALL(cuEventRecord, fence->handle, stream_of(device, queue));
    leave(cuda);
}

static void cuda_fence_hold_queue(WeftDevice *device, const Fence *fence, Queue queue) {
    const Cuda *cuda = enter(device);
    CALL(cuStreamWaitEvent, stream_of(device, queue), fence->handle, 0);
    leave(cuda);
}

static void cuda_fence_wait(WeftDevice *device, const Fence *fence) {
    const Cuda *cuda = enter(device);
    CALL(cuEventSynchronize, fence->handle);
    leave(cuda);
}

static void cuda_fence_destroy(WeftDevice *device, const Fence *fence) {
    const Cuda *cuda = device->state;
    if (!try_enter(device))
        return;
    cuda->api.cuEventDestroy_v2(fence->handle);
    leave(cuda);
}

const Backend backend_cuda = {
    .name = "cuda",
    .has_addresses = true,
    .list = cuda_list,
    .open = cuda_open,
    .close = cuda_close,
    .alloc = cuda_alloc,
    .free = cuda_free,
    .free_bytes = cuda_free_bytes,
    .copy = cuda_copy,
    .measure_surface = cuda_measure_surface,
    .copy_surface = cuda_copy_surface,
    .launch = cuda_launch,
    .launch_batch = cuda_launch_batch,
    .finish = cuda_finish,
    .drain = cuda_drain,
    .fence_set = cuda_fence_set,
    .fence_hold_queue = cuda_fence_hold_queue,
    .fence_wait = cuda_fence_wait,
    .fence_destroy = cuda_fence_destroy,
};
