/* Wrappers round the calls with which the drivers take and release memory and handles. */
#include "ledger.h"

#include "device/cuda_api.h"
#include "device/opencl_api.h"

#include <stdbool.h>
#include <string.h>

static CudaApi cuda;
static OpenClApi opencl;

#define GRANTED(name) ledger_grants(SIDE_DRIVER, #name)

/* Its first parameter, `made`, receives the handle. */
#define CUDA_MAKER(name, parameters, arguments)                                                    \
    static int name parameters {                                                                   \
        const int result = GRANTED(name) ? cuda.name arguments : CUDA_OUT_OF_MEMORY;               \
        ledger_add(result ? NULL : *made, #name);                                                  \
        return result;                                                                             \
    }

/* It returns the handle, and its last parameter is `result`. */
#define OPENCL_MAKER(name, parameters, arguments)                                                  \
    static void *name parameters {                                                                 \
        if (GRANTED(name))                                                                         \
            return ledger_add(opencl.name arguments, #name);                                       \
        if (result)                                                                                \
            *result = CL_OUT_OF_HOST_MEMORY;                                                       \
        return NULL;                                                                               \
    }

#define RELEASER(api, name)                                                                        \
    static int name(void *handle) {                                                                \
        ledger_remove(handle);                                                                     \
        return api.name(handle);                                                                   \
    }

/* clang-format off */
CUDA_MAKER(cuMemAlloc_v2, (void **made, size_t bytes), (made, bytes))
CUDA_MAKER(cuMemAllocHost_v2, (void **made, size_t bytes), (made, bytes))
CUDA_MAKER(cuStreamCreateWithPriority, (void **made, unsigned flags, int priority),
           (made, flags, priority))
CUDA_MAKER(cuGraphCreate, (void **made, unsigned flags), (made, flags))
CUDA_MAKER(cuGraphInstantiate_v2, (void **made, void *graph, void **node, char *log, size_t size),
           (made, graph, node, log, size))
CUDA_MAKER(cuEventCreate, (void **made, unsigned flags), (made, flags))
CUDA_MAKER(cuModuleLoadData, (void **made, const void *image), (made, image))
RELEASER(cuda, cuMemFree_v2)
RELEASER(cuda, cuMemFreeHost)
RELEASER(cuda, cuStreamDestroy_v2)
RELEASER(cuda, cuEventDestroy_v2)
RELEASER(cuda, cuModuleUnload)
RELEASER(cuda, cuGraphDestroy)
RELEASER(cuda, cuGraphExecDestroy)

OPENCL_MAKER(clCreateContext, (const intptr_t *properties, uint32_t count, void *const *cards,
                               void *notify, void *user, int *result),
             (properties, count, cards, notify, user, result))
OPENCL_MAKER(clCreateCommandQueue, (void *context, void *card, uint64_t properties, int *result),
             (context, card, properties, result))
OPENCL_MAKER(clCreateBuffer, (void *context, uint64_t flags, size_t bytes, void *host, int *result),
             (context, flags, bytes, host, result))
OPENCL_MAKER(clCreateProgramWithSource, (void *context, uint32_t count, const char *const *texts,
                                         const size_t *lengths, int *result),
             (context, count, texts, lengths, result))
OPENCL_MAKER(clCreateKernel, (void *program, const char *entry, int *result),
             (program, entry, result))
OPENCL_MAKER(clEnqueueMapBuffer, (void *queue, void *buffer, uint32_t blocks, uint64_t flags,
                                  size_t offset, size_t bytes, uint32_t count, void *const *waits,
                                  void **event, int *result),
             (queue, buffer, blocks, flags, offset, bytes, count, waits, event, result))
RELEASER(opencl, clReleaseContext)
RELEASER(opencl, clReleaseCommandQueue)
RELEASER(opencl, clReleaseMemObject)
RELEASER(opencl, clReleaseProgram)
RELEASER(opencl, clReleaseKernel)
RELEASER(opencl, clReleaseEvent)
/* clang-format on */

static int clEnqueueUnmapMemObject(void *queue, void *buffer, void *mapped, uint32_t count,
                                   void *const *waits, void **event) {
    ledger_remove(mapped);
    return opencl.clEnqueueUnmapMemObject(queue, buffer, mapped, count, waits, event);
}

static int clEnqueueMarkerWithWaitList(void *queue, uint32_t count, void *const *waits,
                                       void **made) {
    const int result = GRANTED(clEnqueueMarkerWithWaitList)
                           ? opencl.clEnqueueMarkerWithWaitList(queue, count, waits, made)
                           : CL_OUT_OF_HOST_MEMORY;
    ledger_add(result ? NULL : *made, "clEnqueueMarkerWithWaitList");
    return result;
}

/* A driver may find memory for a buffer only when a kernel first uses it. */
static int clEnqueueNDRangeKernel(void *queue, void *kernel, uint32_t axes, const size_t *origin,
                                  const size_t *all, const size_t *group, uint32_t count,
                                  void *const *waits, void **event) {
    if (!GRANTED(clEnqueueNDRangeKernel))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return opencl.clEnqueueNDRangeKernel(queue, kernel, axes, origin, all, group, count, waits,
                                         event);
}

#define INTERCEPT(name) api->name = name

static void intercept_cuda(CudaApi *api) {
    cuda = *api;
    INTERCEPT(cuMemAlloc_v2), INTERCEPT(cuMemFree_v2);
    INTERCEPT(cuMemAllocHost_v2), INTERCEPT(cuMemFreeHost);
    INTERCEPT(cuStreamCreateWithPriority), INTERCEPT(cuStreamDestroy_v2);
    INTERCEPT(cuGraphCreate), INTERCEPT(cuGraphDestroy);
    INTERCEPT(cuGraphInstantiate_v2), INTERCEPT(cuGraphExecDestroy);
    INTERCEPT(cuEventCreate), INTERCEPT(cuEventDestroy_v2);
    INTERCEPT(cuModuleLoadData), INTERCEPT(cuModuleUnload);
}

static void intercept_opencl(OpenClApi *api) {
    opencl = *api;
    INTERCEPT(clCreateContext), INTERCEPT(clReleaseContext);
    INTERCEPT(clCreateCommandQueue), INTERCEPT(clReleaseCommandQueue);
    INTERCEPT(clCreateBuffer), INTERCEPT(clReleaseMemObject);
    INTERCEPT(clEnqueueMapBuffer), INTERCEPT(clEnqueueUnmapMemObject);
    INTERCEPT(clCreateProgramWithSource), INTERCEPT(clReleaseProgram);
    INTERCEPT(clCreateKernel), INTERCEPT(clReleaseKernel);
    INTERCEPT(clEnqueueMarkerWithWaitList), INTERCEPT(clReleaseEvent);
    INTERCEPT(clEnqueueNDRangeKernel);
}

bool real_driver_load(const char *library, const char *const *names,
                      void *functions) __asm__("__real_driver_load");
bool wrapped_driver_load(const char *library, const char *const *names,
                         void *functions) __asm__("__wrap_driver_load");

bool wrapped_driver_load(const char *library, const char *const *names, void *functions) {
    if (!real_driver_load(library, names, functions))
        return false;
    if (strstr(library, "OpenCL"))
        intercept_opencl(functions);
    else
        intercept_cuda(functions);
    return true;
}
