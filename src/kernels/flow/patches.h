/* Comparing a patch of one strip with a patch of the other. Only the few functions on rows differ
 * between scalar code and SIMD. */
#ifndef WEFT_KERNELS_FLOW_PATCHES_H
#define WEFT_KERNELS_FLOW_PATCHES_H

#include "kernels/flow/epipolar.h"

enum { PATCH_SIDE = 8 };

/* Sensor noise gives a patch about this much energy, so a fainter one correlates with nothing. */
#define NOISE_ENERGY 3000.0f
#define DOUBT_A_PIXEL 0.008f
#define MOST_DOUBT 0.4f
/* Patches that are the same but a quarter, or half, of a pixel apart may be no more alike than
 * this. */
#define QUARTER_LIKENESS 0.75f
#define HALF_LIKENESS 0.6f
#define MERIT_DOUBT 2.0f

#ifdef VECTOR_BYTES

/* A vector holds several rows of a patch. */
typedef vi16 Samples;
typedef vi32 Products;
enum { SAMPLES_AT_ONCE = LANES16 };

INLINE Samples load_samples(const i16 *from, i64 stride) {
#define ROW(row) _mm_loadu_si128((const __m128i *)(from + (row)*stride))
#if VECTOR_BYTES == 64
    __m512i rows = _mm512_broadcast_i32x4(ROW(0));
    rows = _mm512_mask_broadcast_i32x4(rows, 0x00f0, ROW(1));
    rows = _mm512_mask_broadcast_i32x4(rows, 0x0f00, ROW(2));
    return (Samples)_mm512_mask_broadcast_i32x4(rows, 0xf000, ROW(3));
#elif VECTOR_BYTES == 32
    return (Samples)_mm256_set_m128i(ROW(1), ROW(0));
#else
    (void)stride;
    return (Samples)vload(from);
#endif
#undef ROW
}

INLINE Products multiply_samples(Samples a, Samples b) {
    return dot_pairs_i16(a, b);
}

/* Adds up each of four vectors' lanes. Together that takes about as long as one alone. */
INLINE void add_products(const Products products[4], i32 sums[4]) {
#ifdef X86
#define FOLD(size, a, b) X86(add_epi32)(X86(unpacklo_##size)(a, b), X86(unpackhi_##size)(a, b))
    const NativeVector *from = (const NativeVector *)products;
    const NativeVector quads =
        FOLD(epi64, FOLD(epi32, from[0], from[1]), FOLD(epi32, from[2], from[3]));
#undef FOLD
#if VECTOR_BYTES == 64
    const __m256i halves =
        _mm256_add_epi32(_mm512_castsi512_si256(quads), _mm512_extracti64x4_epi64(quads, 1));
#else
    const __m256i halves = quads;
#endif
    _mm_storeu_si128((__m128i *)sums, _mm_add_epi32(_mm256_castsi256_si128(halves),
                                                    _mm256_extracti128_si256(halves, 1)));
#else
    vst1q_s32(sums, vpaddq_s32(vpaddq_s32(products[0], products[1]),
                               vpaddq_s32(products[2], products[3])));
#endif
}

#else

typedef i32 Samples;
typedef i32 Products;
enum { SAMPLES_AT_ONCE = 1 };

INLINE Samples load_samples(GLOBAL const i16 *from, i64 stride) {
    (void)stride;
    return *from;
}

INLINE Products multiply_samples(Samples a, Samples b) {
    return a * b;
}

INLINE void add_products(const Products products[4], i32 sums[4]) {
    UNROLL
    for (i32 at = 0; at < 4; at++)
        sums[at] = products[at];
}

#endif

#define EACH_SAMPLE                                                                                \
    UNROLL for (i32 sample = 0; sample < PATCH_SIDE * PATCH_SIDE; sample += SAMPLES_AT_ONCE)
#define SAMPLE_OFFSET (sample / PATCH_SIDE * stride + sample % PATCH_SIDE)

/* The top left corners of the two cameras' patches, as indices of pixels. */
typedef struct PatchPair {
    i32 sides[2];
} PatchPair;

/* Where the patch round a place starts, along an axis of this size. A patch that would leave the
 * padding stops at its edge, with a pixel to spare for gradients. */
INLINE i32 patch_start(i32 middle, i32 size) {
    return iclamp(middle - PATCH_SIDE / 2, 1 - STRIP_PAD, size + STRIP_PAD - PATCH_SIDE - 1);
}

INLINE i32 patch_corner(const Strip *strip, i32 side, i32 x, i32 y) {
    return strip_pixel(strip, side, patch_start(wrap_column(strip, strip->width, x), strip->width),
                       patch_start(y, strip->height));
}

/* How far a disparity moves the first camera's patch. */
INLINE i32 shared_move(const Site site, i32 disparity) {
    return (disparity * site.share + 128) >> 8;
}

/* The patches that a disparity of whole pixels brings to a site. */
INLINE PatchPair find_patches(const Strip *strip, const Site site, i32 dx, i32 dy) {
    const i32 x = site.x + shared_move(site, dx), y = site.y + shared_move(site, dy);
    const PatchPair pair = {{patch_corner(strip, 0, x, y), patch_corner(strip, 1, x - dx, y - dy)}};
    return pair;
}

/* Gives the sum of the patches' products, and each one's energy. Unless `step` is 0, the second
 * patch lies half of that step farther on. */
INLINE void correlate_patches(GLOBAL const i16 *details, const PatchPair pair, i64 stride, i64 step,
                              i32 sums[4]) {
    Products products[4] = {0};
    EACH_SAMPLE {
        GLOBAL const i16 *second = details + pair.sides[1] + SAMPLE_OFFSET;
        const Samples a = load_samples(details + pair.sides[0] + SAMPLE_OFFSET, stride);
        Samples b = load_samples(second, stride);
        if (step)
            b = (b + load_samples(second + step, stride)) >> 1;
        products[0] += multiply_samples(a, b);
        products[1] += multiply_samples(a, a);
        products[2] += multiply_samples(b, b);
    }
    add_products(products, sums);
}

/* The square of the normalised cross-correlation, or 0 where that is negative. */
INLINE float likeness_of(const i32 sums[4]) {
    const float product = (float)imax(sums[0], 0);
    return product * product *
           real_inverse(((float)sums[1] + NOISE_ENERGY) * ((float)sums[2] + NOISE_ENERGY));
}

/* Among many disparities, some match by chance, and a large one that is wrong does the most harm.
 * So this much of a likeness does not count, for steps beside and along the epipolar line. */
INLINE float doubt_of(const Strip *strip, i32 dx, i32 dy) {
    const i32 along = imax(dy, -dy * (strip->is_outward ? 3 : 1)) + imax(-dy, 0) / 4;
    /* On a known line there are far fewer places to match by chance. */
    const i32 counted = strip->has_epipole && dy > 0 ? along / 4 : along;
    return real_limit_size((float)(counted + 2 * iabs(dx)) * DOUBT_A_PIXEL, MOST_DOUBT);
}

/* Matches that are at least `good` may differ only by their rounding. They all count alike, so that
 * of the matches on a repeating pattern the least doubtful wins. */
INLINE float merit_of(float likeness, float good, float doubt) {
    return real_limit_size(likeness * real_inverse(good), 1) - MERIT_DOUBT * doubt;
}

/* The sums of Lucas and Kanade's equations. A gradient is four times the mean of both patches'. */
typedef struct Gradients {
    float xx, xy, yy, x_error, y_error;
} Gradients;

INLINE Gradients patch_gradients(GLOBAL const i16 *details, const PatchPair pair, i64 stride) {
    Products products[8] = {0};
    EACH_SAMPLE {
        GLOBAL const i16 *a = details + pair.sides[0] + SAMPLE_OFFSET,
                         *b = details + pair.sides[1] + SAMPLE_OFFSET;
#define BOTH(offset) (load_samples(a + (offset), stride) + load_samples(b + (offset), stride))
        const Samples x = BOTH(1) - BOTH(-1), y = BOTH(stride) - BOTH(-stride);
#undef BOTH
        const Samples error = load_samples(b, stride) - load_samples(a, stride);
        products[0] += multiply_samples(x, x);
        products[1] += multiply_samples(x, y);
        products[2] += multiply_samples(y, y);
        products[4] += multiply_samples(x, error);
        products[5] += multiply_samples(y, error);
    }
    i32 tensor[4], errors[4];
    add_products(products, tensor);
    add_products(products + 4, errors);
    const Gradients sums = {(float)tensor[0], (float)tensor[1], (float)tensor[2], (float)errors[0],
                            (float)errors[1]};
    return sums;
}

#endif
