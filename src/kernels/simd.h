/* Vector types and operations for the SIMD sources, which are compiled once for each instruction
 * set. */
#ifndef WEFT_KERNELS_SIMD_H
#define WEFT_KERNELS_SIMD_H

#include "kernels/common.h"

#include <string.h>

#if defined(__AVX512BW__)
#include <immintrin.h>
#define VECTOR_BYTES 64
#define SIMD_NAME(name) name##_avx512
#define X86(operation) _mm512_##operation
typedef __m512i NativeVector;
#elif defined(__AVX2__)
#include <immintrin.h>
#define VECTOR_BYTES 32
#define SIMD_NAME(name) name##_avx2
#define X86(operation) _mm256_##operation
typedef __m256i NativeVector;
#else
#include <arm_neon.h>
#define VECTOR_BYTES 16
#define SIMD_NAME(name) name##_neon
#endif

enum { LANES8 = VECTOR_BYTES, LANES16 = VECTOR_BYTES / 2, LANES32 = VECTOR_BYTES / 4 };

typedef u8 vu8 __attribute__((vector_size(VECTOR_BYTES)));
typedef i8 vi8 __attribute__((vector_size(VECTOR_BYTES)));
typedef u16 vu16 __attribute__((vector_size(VECTOR_BYTES)));
typedef i16 vi16 __attribute__((vector_size(VECTOR_BYTES)));
typedef u32 vu32 __attribute__((vector_size(VECTOR_BYTES)));
typedef i32 vi32 __attribute__((vector_size(VECTOR_BYTES)));
typedef u64 vu64 __attribute__((vector_size(VECTOR_BYTES)));
typedef float vf32 __attribute__((vector_size(VECTOR_BYTES)));

/* Loads from any alignment. Cast the result to the lane type that you need. */
INLINE vu8 vload(const void *from) {
    vu8 vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

INLINE vu32 lane_numbers(void) {
    static const u32 numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (vu32)vload(numbers);
}

INLINE void vstore_bytes(void *to, vu8 vector) {
    memcpy(to, &vector, sizeof vector);
}
#define vstore(to, vector) vstore_bytes(to, (vu8)(vector))

/* A non-temporal store, which bypasses the cache. The address must be a multiple of VECTOR_BYTES,
 * and the job must end with finish_streaming. */
INLINE void store_streaming(u8 *to, vu8 vector) {
#if VECTOR_BYTES == 64
    _mm512_stream_si512((__m512i *)to, (__m512i)vector);
#elif VECTOR_BYTES == 32
    _mm256_stream_si256((__m256i *)to, (__m256i)vector);
#else
    vstore(to, vector);
#endif
}

INLINE void finish_streaming(void) {
#ifdef X86
    _mm_sfence();
#endif
}

/* Defines a lane-by-lane operation that both architectures have as one instruction. */
#ifdef X86
#define VECTOR_BINARY(name, type, x86, neon, neon_type)                                            \
    INLINE type name(type a, type b) {                                                             \
        return (type)X86(x86)((NativeVector)a, (NativeVector)b);                                   \
    }
#else
#define VECTOR_BINARY(name, type, x86, neon, neon_type)                                            \
    INLINE type name(type a, type b) {                                                             \
        return (type)neon((neon_type)a, (neon_type)b);                                             \
    }
#endif

VECTOR_BINARY(min_u8, vu8, min_epu8, vminq_u8, uint8x16_t)
VECTOR_BINARY(max_u8, vu8, max_epu8, vmaxq_u8, uint8x16_t)
VECTOR_BINARY(min_u16, vu16, min_epu16, vminq_u16, uint16x8_t)
VECTOR_BINARY(max_u16, vu16, max_epu16, vmaxq_u16, uint16x8_t)
VECTOR_BINARY(min_i16, vi16, min_epi16, vminq_s16, int16x8_t)
VECTOR_BINARY(max_i16, vi16, max_epi16, vmaxq_s16, int16x8_t)
VECTOR_BINARY(min_i32, vi32, min_epi32, vminq_s32, int32x4_t)
VECTOR_BINARY(max_i32, vi32, max_epi32, vmaxq_s32, int32x4_t)

/* Returns the top 16 bits of each product. */
INLINE vu16 multiply_high_u16(vu16 a, vu16 b) {
#ifdef X86
    return (vu16)X86(mulhi_epu16)((NativeVector)a, (NativeVector)b);
#else
    const uint32x4_t low = vmull_u16(vget_low_u16((uint16x8_t)a), vget_low_u16((uint16x8_t)b));
    const uint32x4_t high = vmull_high_u16((uint16x8_t)a, (uint16x8_t)b);
    return (vu16)vuzp2q_u16((uint16x8_t)low, (uint16x8_t)high);
#endif
}

/* Loads half a vector of 16-bit values, and widens them to 32 bits. */
INLINE vu32 load_widen_u16(const u16 *from) {
#if VECTOR_BYTES == 64
    return (vu32)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)from));
#elif VECTOR_BYTES == 32
    return (vu32)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from));
#else
    return (vu32)vmovl_u16(vld1_u16(from));
#endif
}

#ifdef X86
/* x86 packs within each 128 bits, so this puts the results back in order. */
INLINE NativeVector order_packed(NativeVector packed) {
#if VECTOR_BYTES == 64
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed);
#else
    return _mm256_permute4x64_epi64(packed, 0xd8);
#endif
}
#endif

/* Narrows with saturation: all of `first`, then all of `second`. */
INLINE vu8 narrow_u8(vi16 first, vi16 second) {
#ifdef X86
    return (vu8)order_packed(X86(packus_epi16)((NativeVector)first, (NativeVector)second));
#else
    return (vu8)vqmovun_high_s16(vqmovun_s16((int16x8_t)first), (int16x8_t)second);
#endif
}

INLINE vu16 narrow_u16(vi32 first, vi32 second) {
#ifdef X86
    return (vu16)order_packed(X86(packus_epi32)((NativeVector)first, (NativeVector)second));
#else
    return (vu16)vqmovun_high_s32(vqmovun_s32((int32x4_t)first), (int32x4_t)second);
#endif
}

/* Shuffles bytes within 16-byte slices: each takes the byte at its index, or 0 for 128. */
INLINE vu8 pick_in_slices(vu8 bytes, vu8 index) {
#ifdef X86
    return (vu8)X86(shuffle_epi8)((NativeVector)bytes, (NativeVector)index);
#else
    return (vu8)vqtbl1q_u8((uint8x16_t)bytes, (uint8x16_t)index);
#endif
}

/* Returns a[2i] * b[2i] + a[2i + 1] * b[2i + 1] in lane i. */
INLINE vi32 dot_pairs_i16(vi16 a, vi16 b) {
#ifdef X86
    return (vi32)X86(madd_epi16)((NativeVector)a, (NativeVector)b);
#else
    return (vi32)vpaddq_s32(vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)),
                            vmull_high_s16((int16x8_t)a, (int16x8_t)b));
#endif
}

/* Does the same for unsigned bytes times signed bytes. The caller keeps each sum within 16 signed
 * bits. */
INLINE vi16 dot_pairs_u8(vu8 a, vi8 b) {
#ifdef X86
    return (vi16)X86(maddubs_epi16)((NativeVector)a, (NativeVector)b);
#else
    return (vi16)((vu16)a & 255) * ((vi16)((vu16)b << 8) >> 8) +
           (vi16)((vu16)a >> 8) * ((vi16)b >> 8);
#endif
}

#endif
