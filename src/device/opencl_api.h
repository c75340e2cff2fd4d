/* The part of OpenCL 1.2's ABI that weft uses, so that building needs no headers. */
#ifndef WEFT_DEVICE_OPENCL_API_H
#define WEFT_DEVICE_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

enum {
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_OUT_OF_HOST_MEMORY = -6,
    CL_DEVICE_TYPE_GPU = 4,
    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
    CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005,
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F,
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
    CL_DEVICE_NAME = 0x102B,
    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
    CL_QUEUE_CONTEXT = 0x1090,
    CL_QUEUE_DEVICE = 0x1091,
    CL_QUEUE_PROPERTIES = 0x1093,
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1,
    CL_MEM_READ_WRITE = 1,
    CL_MEM_ALLOC_HOST_PTR = 16,
    CL_MAP_READ_WRITE = 3,
    CL_IMAGE_ELEMENT_SIZE = 0x1111,
    CL_IMAGE_WIDTH = 0x1114,
    CL_IMAGE_HEIGHT = 0x1115,
    CL_PROGRAM_BUILD_LOG = 0x1183,
    CL_KERNEL_WORK_GROUP_SIZE = 0x11B0,
    CL_KERNEL_LOCAL_MEM_SIZE = 0x11B2,
};
#define CL_DEVICE_TYPE_ALL 0xFFFFFFFFu

/* clang-format off */
#define CL_WAITS uint32_t, void *const *, void **
#define CL_RECT const size_t *, const size_t *, const size_t *, size_t, size_t, size_t, size_t
#define OPENCL_FUNCTIONS(F) \
    F(int, clGetPlatformIDs, (uint32_t, void **, uint32_t *)) \
    F(int, clGetDeviceIDs, (void *, uint64_t, uint32_t, void **, uint32_t *)) \
    F(int, clGetDeviceInfo, (void *, uint32_t, size_t, void *, size_t *)) \
    F(void *, clCreateContext, (const intptr_t *, uint32_t, void *const *, void *, void *, int *)) \
    F(int, clReleaseContext, (void *)) \
    F(void *, clCreateCommandQueue, (void *, void *, uint64_t, int *)) \
    F(int, clGetCommandQueueInfo, (void *, uint32_t, size_t, void *, size_t *)) \
    F(int, clReleaseCommandQueue, (void *)) \
    F(int, clFlush, (void *)) \
    F(int, clFinish, (void *)) \
    F(void *, clCreateBuffer, (void *, uint64_t, size_t, void *, int *)) \
    F(int, clReleaseMemObject, (void *)) \
    F(void *, clEnqueueMapBuffer, (void *, void *, uint32_t, uint64_t, size_t, size_t, CL_WAITS, \
                                   int *)) \
    F(int, clEnqueueUnmapMemObject, (void *, void *, void *, CL_WAITS)) \
    F(int, clEnqueueWriteBuffer, (void *, void *, uint32_t, size_t, size_t, const void *, \
                                  CL_WAITS)) \
    F(int, clEnqueueReadBuffer, (void *, void *, uint32_t, size_t, size_t, void *, CL_WAITS)) \
    F(int, clEnqueueCopyBuffer, (void *, void *, void *, size_t, size_t, size_t, CL_WAITS)) \
    F(int, clEnqueueWriteBufferRect, (void *, void *, uint32_t, CL_RECT, const void *, CL_WAITS)) \
    F(int, clEnqueueReadBufferRect, (void *, void *, uint32_t, CL_RECT, void *, CL_WAITS)) \
    F(int, clEnqueueCopyBufferRect, (void *, void *, void *, CL_RECT, CL_WAITS)) \
    F(int, clGetImageInfo, (void *, uint32_t, size_t, void *, size_t *)) \
    F(int, clEnqueueCopyImageToBuffer, (void *, void *, void *, const size_t *, const size_t *, \
                                        size_t, CL_WAITS)) \
    F(int, clEnqueueCopyBufferToImage, (void *, void *, void *, size_t, const size_t *, \
                                        const size_t *, CL_WAITS)) \
    F(void *, clCreateProgramWithSource, (void *, uint32_t, const char *const *, const size_t *, \
                                          int *)) \
    F(int, clBuildProgram, (void *, uint32_t, void *const *, const char *, void *, void *)) \
    F(int, clGetProgramBuildInfo, (void *, void *, uint32_t, size_t, void *, size_t *)) \
    F(int, clReleaseProgram, (void *)) \
    F(void *, clCreateKernel, (void *, const char *, int *)) \
    F(int, clGetKernelWorkGroupInfo, (void *, void *, uint32_t, size_t, void *, size_t *)) \
    F(int, clReleaseKernel, (void *)) \
    F(int, clSetKernelArg, (void *, uint32_t, size_t, const void *)) \
    F(int, clEnqueueNDRangeKernel, (void *, void *, uint32_t, const size_t *, const size_t *, \
                                    const size_t *, CL_WAITS)) \
    F(int, clEnqueueMarkerWithWaitList, (void *, CL_WAITS)) \
    F(int, clEnqueueBarrierWithWaitList, (void *, CL_WAITS)) \
    F(int, clWaitForEvents, (uint32_t, void *const *)) \
    F(int, clReleaseEvent, (void *))
/* clang-format on */

typedef struct OpenClApi {
#define AS_MEMBER(result, name, parameters) result(*name) parameters;
    OPENCL_FUNCTIONS(AS_MEMBER)
#undef AS_MEMBER
} OpenClApi;

#endif
