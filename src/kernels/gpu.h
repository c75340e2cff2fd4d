/* The primitives of .gpu files, which compile as CUDA C and as OpenCL C 1.2:
 *
 *     KERNEL(invert, 256)(BUFFER(source), BUFFER(target), const InvertArgs args) {
 *         GLOBAL const u8 *source = AT(source);
 *
 * In OpenCL `abs` is unsigned, shifts wrap at 32, and `half`, `local`, `global` and
 * `constant` are reserved. */
#ifndef WEFT_KERNELS_GPU_H
#define WEFT_KERNELS_GPU_H

#include "kernels/common.h"

#ifdef __CUDACC__

#define KERNEL(name, threads) extern "C" __global__ void __launch_bounds__(threads) name
/* The compiler must use so few registers that `groups` work-groups fit on a multiprocessor. */
#define DENSE_KERNEL(name, threads, groups)                                                        \
    extern "C" __global__ void __launch_bounds__(threads, groups) name
#define BUFFER(name) u8 *__restrict__ name##_base
#define AT(name) (name##_base)
#define SHARED __shared__ /* It declares memory, at a kernel's outermost scope. */
#define LOCAL             /* It qualifies a pointer to SHARED memory. */
#define BARRIER() __syncthreads()
#define THREAD_X ((i32)threadIdx.x)
#define THREAD_Y ((i32)threadIdx.y)
#define BLOCK_X ((i32)blockIdx.x)
#define BLOCK_Y ((i32)blockIdx.y)
#define GROUPS_X ((i32)gridDim.x)
#define GLOBAL_X ((i32)(blockIdx.x * blockDim.x + threadIdx.x))
#define GLOBAL_Y ((i32)(blockIdx.y * blockDim.y + threadIdx.y))
#define THREAD_COLUMNS ((i32)blockDim.x)
/* A block that is written for `usual` rows of threads has this many. Only OpenCL may have fewer. */
#define THREAD_ROWS(usual) (usual)
#define words2(x, y) make_uint2(x, y)
#define words4(x, y, z, w) make_uint4(x, y, z, w)

#else

#define KERNEL(name, threads) __kernel void name
#define DENSE_KERNEL(name, threads, groups) __kernel void name
#define BUFFER(name) __global u8 *restrict name##_base, const u64 name##_offset
#define AT(name) (name##_base + name##_offset)
#define SHARED __local
#define LOCAL __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD_X ((i32)get_local_id(0))
#define THREAD_Y ((i32)get_local_id(1))
#define BLOCK_X ((i32)get_group_id(0))
#define BLOCK_Y ((i32)get_group_id(1))
#define GROUPS_X ((i32)get_num_groups(0))
#define GLOBAL_X ((i32)get_global_id(0))
#define GLOBAL_Y ((i32)get_global_id(1))
#define THREAD_COLUMNS ((i32)get_local_size(0))
#define THREAD_ROWS(usual) ((i32)get_local_size(1))
#define words2(x, y) ((uint2)(x, y))
#define words4(x, y, z, w) ((uint4)(x, y, z, w))

#endif

/* NVIDIA's OpenCL accepts inline PTX too, so the OpenCL back end also defines this on NVIDIA's
 * GPUs. */
#ifdef __CUDACC__
#define HAVE_PTX
#endif
#if defined(HAVE_PTX) && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 610)
#define HAVE_PTX_DOT_PRODUCTS
#endif

INLINE bool is_aligned(GLOBAL const u8 *address, u32 stride, u32 bytes) {
    return (((u32)(u64)address | stride) & (bytes - 1)) == 0;
}

/* The address must be a multiple of the size. */
#define load4(address) (*(GLOBAL const u32 *)(address))
#define load8(address) (*(GLOBAL const uint2 *)(address))
#define load16(address) (*(GLOBAL const uint4 *)(address))
#define store4(address, value) (*(GLOBAL u32 *)(address) = (value))
#define store8(address, value) (*(GLOBAL uint2 *)(address) = (value))
#define store16(address, value) (*(GLOBAL uint4 *)(address) = (value))

/* Loads `count` words with the widest loads that divide their length: 16, 8 or 4 bytes. The address
 * must be aligned to that width. */
INLINE void load_words(GLOBAL const u8 *from, i32 count, u32 *words) {
    UNROLL
    for (i32 at = 0; at < count; at += count % 4 == 0 ? 4 : 2 - count % 2) {
        if (count % 4 == 0) {
            const uint4 four = load16(from + 4 * at);
            words[at] = four.x, words[at + 1] = four.y;
            words[at + 2] = four.z, words[at + 3] = four.w;
        } else if (count % 2 == 0) {
            const uint2 two = load8(from + 4 * at);
            words[at] = two.x, words[at + 1] = two.y;
        } else {
            words[at] = load4(from + 4 * at);
        }
    }
}

/* Starts to copy 16 aligned bytes into shared memory. They are there after finish_copies. From
 * sm_80 on they pass through no register, so that a thread can have any number under way. */
INLINE void start_copy16(LOCAL u8 *to, GLOBAL const u8 *from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((u32)__cvta_generic_to_shared(to)),
        "l"(from));
#else
    *(LOCAL uint4 *)to = load16(from);
#endif
}

INLINE void finish_copies(void) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* Returns `sum` plus the dot product of four unsigned bytes with four others. */
INLINE u32 dot4(u32 a, u32 b, u32 sum) {
#ifdef HAVE_PTX_DOT_PRODUCTS
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
#else
    for (i32 shift = 0; shift < 32; shift += 8)
        sum += (a >> shift & 255) * (b >> shift & 255);
#endif
    return sum;
}

/* This is CUDA's __byte_perm: each of the selector's four low nibbles, 0 to 7, selects a byte of
 * high:low. */
INLINE u32 pick_bytes(u32 low, u32 high, u32 selector) {
    u32 picked = 0;
#ifdef HAVE_PTX
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(selector));
#else
    const u64 both = (u64)high << 32 | low;
    for (i32 index = 0; index < 4; index++)
        picked |= ((u32)(both >> 8 * (selector >> 4 * index & 7)) & 255) << 8 * index;
#endif
    return picked;
}

#endif
