/* The part of the CUDA driver's ABI that weft uses, so that building needs no toolkit. */
#ifndef WEFT_DEVICE_CUDA_API_H
#define WEFT_DEVICE_CUDA_API_H

#include <stddef.h>
#include <stdint.h>

enum {
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_STUB_LIBRARY = 34,
    CUDA_NO_DEVICE = 100,
    CUDA_NO_BINARY_FOR_GPU = 209,
    CUDA_MEMORY_HOST = 1,
    CUDA_MEMORY_DEVICE = 2,
    CUDA_MEMORY_ARRAY = 3,
    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_HIGH_PRIORITY = -1, /* The default is 0, and the driver clamps to the card's range. */
    CUDA_EVENT_DISABLE_TIMING = 2,
    CUDA_ATTRIBUTE_MAJOR = 75,
    CUDA_ATTRIBUTE_MINOR = 76,
};

typedef struct CudaCopySide {
    size_t x_bytes, y;
    int memory_type;
    void *host;
    uint64_t device;
    void *array;
    size_t pitch;
} CudaCopySide;

typedef struct CudaCopy2D {
    CudaCopySide source, target;
    size_t row_bytes, rows;
} CudaCopy2D;

typedef struct CudaArrayShape {
    size_t width, height, depth;
    int format;
    unsigned channels, flags;
} CudaArrayShape;

/* This is CUDA_KERNEL_NODE_PARAMS_v1, which the functions without a suffix take. */
typedef struct CudaKernelNode {
    void *function;
    unsigned blocks[3], threads[3], shared_bytes;
    void **parameters, **extra;
} CudaKernelNode;

/* clang-format off */
#define CUDA_FUNCTIONS(F) \
    F(cuInit, (unsigned)) \
    F(cuGetErrorString, (int, const char **)) \
    F(cuDeviceGetCount, (int *)) \
    F(cuDeviceGet, (int *, int)) \
    F(cuDeviceGetName, (char *, int, int)) \
    F(cuDeviceGetAttribute, (int *, int, int)) \
    F(cuDeviceTotalMem_v2, (size_t *, int)) \
    F(cuDevicePrimaryCtxRetain, (void **, int)) \
    F(cuDevicePrimaryCtxRelease_v2, (int)) \
    F(cuCtxPushCurrent_v2, (void *)) \
    F(cuCtxPopCurrent_v2, (void **)) \
    F(cuCtxGetDevice, (int *)) \
    F(cuStreamCreateWithPriority, (void **, unsigned, int)) \
    F(cuStreamDestroy_v2, (void *)) \
    F(cuStreamGetCtx, (void *, void **)) \
    F(cuStreamSynchronize, (void *)) \
    F(cuStreamWaitEvent, (void *, void *, unsigned)) \
    F(cuEventCreate, (void **, unsigned)) \
    F(cuEventDestroy_v2, (void *)) \
    F(cuEventRecord, (void *, void *)) \
    F(cuEventSynchronize, (void *)) \
    F(cuMemGetInfo_v2, (size_t *, size_t *)) \
    F(cuMemAlloc_v2, (void **, size_t)) \
    F(cuMemFree_v2, (void *)) \
    F(cuMemAllocHost_v2, (void **, size_t)) \
    F(cuMemFreeHost, (void *)) \
    F(cuMemcpyAsync, (void *, const void *, size_t, void *)) \
    F(cuMemcpy2DAsync_v2, (const CudaCopy2D *, void *)) \
    F(cuArray3DGetDescriptor_v2, (CudaArrayShape *, void *)) \
    F(cuModuleLoadData, (void **, const void *)) \
    F(cuModuleUnload, (void *)) \
    F(cuModuleGetFunction, (void **, void *, const char *)) \
    F(cuLaunchKernel, (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
                       unsigned, void *, void **, void **)) \
    F(cuGraphCreate, (void **, unsigned)) \
    F(cuGraphDestroy, (void *)) \
    F(cuGraphAddKernelNode, (void **, void *, void *const *, size_t, const CudaKernelNode *)) \
    F(cuGraphInstantiate_v2, (void **, void *, void **, char *, size_t)) \
    F(cuGraphExecKernelNodeSetParams, (void *, void *, const CudaKernelNode *)) \
    F(cuGraphExecDestroy, (void *)) \
    F(cuGraphLaunch, (void *, void *))
/* clang-format on */

typedef struct CudaApi {
#define AS_MEMBER(name, parameters) int(*name) parameters;
    CUDA_FUNCTIONS(AS_MEMBER)
#undef AS_MEMBER
} CudaApi;

#endif
