/* The types and macros that C, CUDA and OpenCL C share. An args.h includes this file and nothing
 * else. Argument structs hold only these types, so that their layout is the same on every
 * device. */
#ifndef WEFT_KERNELS_COMMON_H
#define WEFT_KERNELS_COMMON_H

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned int u32;
typedef int i32;
typedef unsigned long u64;
typedef long i64;

#if defined(__OPENCL_VERSION__)
#pragma OPENCL FP_CONTRACT OFF
#define GLOBAL __global
#define CONSTANT static __constant
/* On a CPU, OpenCL serves to test the kernels, and these hints would triple PoCL's compile time. */
#if defined(__x86_64__) || defined(__aarch64__)
#define UNROLL
#define INLINE static inline
#else
#define UNROLL _Pragma("unroll")
#define INLINE static inline __attribute__((always_inline))
#endif
#define VECTORIZE UNROLL
#define FULL_UNROLL UNROLL
#define NO_UNROLL _Pragma("unroll 1")
#define NOINLINE static __attribute__((noinline))
#elif defined(__CUDACC__)
#define GLOBAL
#define CONSTANT static __device__ const
#define UNROLL _Pragma("unroll")
#define VECTORIZE UNROLL
#define FULL_UNROLL UNROLL
#define NO_UNROLL _Pragma("unroll 1")
#define INLINE static __device__ __forceinline__
#define NOINLINE static __device__ __noinline__ __attribute__((unused))
#define restrict __restrict__
#else
#include <stdbool.h>
#include <stddef.h>
#define GLOBAL
#define CONSTANT static const
#define UNROLL
/* gcc would unroll a short loop into scalar code before it tried to make vector code of it. */
#define VECTORIZE _Pragma("GCC unroll 1")
/* This unrolls a loop on the CPU too. */
#define FULL_UNROLL _Pragma("GCC unroll 16")
#define NO_UNROLL
/* A sanitizer instruments every inlined copy, which would take most of the build's time. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define NOINLINE static __attribute__((noinline, unused))
_Static_assert(sizeof(u64) == 8, "weft needs a 64-bit long");
#endif

/* A GPU loads and stores four words at a time only where it knows them to be aligned. */
#define ALIGNED_16 __attribute__((aligned(16)))

/* No turn of the loop that follows depends on another. */
#if defined(__clang__) || defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

INLINE i32 imin(i32 a, i32 b) {
    return a < b ? a : b;
}

INLINE i32 imax(i32 a, i32 b) {
    return a > b ? a : b;
}

INLINE i32 iclamp(i32 value, i32 low, i32 high) {
    return imin(imax(value, low), high);
}

INLINE i32 iabs(i32 value) {
    return value < 0 ? -value : value;
}

#endif
