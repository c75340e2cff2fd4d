/* To a device, a kernel is a launch shape, a function for each CPU instruction set and a GPU
 * program. */
#ifndef WEFT_KERNELS_KERNEL_H
#define WEFT_KERNELS_KERNEL_H

#include "base/cpu_level.h"
#include "kernels/common.h"

/* OpenCL promises 1024 bytes for all of a kernel's parameters. */
enum { KERNEL_MAX_BUFFERS = 13, KERNEL_MAX_ARGS_BYTES = 1024 };

/* The build makes `gpu_program_NAME` from NAME.gpu. */
typedef struct GpuProgram {
    const char *name;
    const char *opencl_source;
    const void *cuda_image; /* NULL in a build without nvcc */
} GpuProgram;

/* What a GPU allows one block of threads. */
typedef struct BlockLimits {
    int threads;
    int shared_bytes;
} BlockLimits;

/* The kernels are tuned for the usual limits, which are CUDA's, and run within the least. OpenCL
 * 1.2 promises that much shared memory, outside its embedded profile. */
enum { USUAL_BLOCK_THREADS = 256, LEAST_BLOCK_THREADS = 32 };
enum { USUAL_SHARED_BYTES = 48 << 10, LEAST_SHARED_BYTES = 32 << 10 };

/* Says how one launch is divided into parallel work. It depends on the launch's arguments. */
typedef struct KernelShape {
    /* GPU: this is given. A block with too many threads is split into several that have the same
     * GLOBAL_X and GLOBAL_Y, so only a kernel that depends on its block's shape need read it. */
    BlockLimits limits;
    int jobs;             /* CPU: independent pieces, which run in any order on any thread. */
    size_t scratch_bytes; /* CPU: the scratch memory that each thread needs. */
    /* GPU: the entry point, as a string literal. By default it is the kernel's name. */
    const char *entry;
    int blocks[2];  /* GPU: the second is at most 65535. */
    int threads[2]; /* GPU: at most USUAL_BLOCK_THREADS in all. */
} KernelShape;

typedef struct KernelCall {
    u8 *const *buffers;
    const void *args;
    void *scratch; /* It starts on a cache line, and is not cleared. */
} KernelCall;

typedef void CpuKernel(const KernelCall *call, int job);

typedef struct Kernel {
    const char *name;
    int buffer_count;
    size_t args_size;
    void (*shape)(const void *args, KernelShape *shape);
    CpuKernel *cpu[CPU_LEVELS]; /* A level that is NULL runs the scalar function. */
    const GpuProgram *program;
} Kernel;

#define DECLARE_CPU_KERNEL(name) CpuKernel name##_scalar, name##_avx2, name##_avx512, name##_neon

/* clang-format off */
#if defined(__x86_64__) && defined(WEFT_WITHOUT_AVX512)
#define CPU_VARIANTS(name) {name##_scalar, name##_avx2}
#elif defined(__x86_64__)
#define CPU_VARIANTS(name) {name##_scalar, name##_avx2, name##_avx512, NULL}
#elif defined(__aarch64__)
#define CPU_VARIANTS(name) {name##_scalar, NULL, NULL, name##_neon}
#else
#define CPU_VARIANTS(name) {name##_scalar}
#endif
/* clang-format on */

#endif
