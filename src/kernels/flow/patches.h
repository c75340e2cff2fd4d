/* Comparing a patch of one strip with a patch of the other. Only the few functions on rows differ
 * between scalar code and SIMD. */
#ifndef WEFT_KERNELS_FLOW_PATCHES_H
#define WEFT_KERNELS_FLOW_PATCHES_H

#include "kernels/flow/nodes.h"

enum { PATCH_SIDE = 8 };

/* Sensor noise gives a patch about this much energy, so a fainter one correlates with nothing. */
#define NOISE_ENERGY 3000.0f
#define DOUBT_A_PIXEL 0.008f
#define MOST_DOUBT 0.4f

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

INLINE i32 add_products(Products products) {
    i32 sum = 0;
    for (i32 lane = 0; lane < LANES32; lane++)
        sum += products[lane];
    return sum;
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

INLINE i32 add_products(Products products) {
    return products;
}

#endif

#define EACH_SAMPLE                                                                                \
    UNROLL for (i32 sample = 0; sample < PATCH_SIDE * PATCH_SIDE; sample += SAMPLES_AT_ONCE)
#define SAMPLE_OFFSET (sample / PATCH_SIDE * stride + sample % PATCH_SIDE)

/* The top left corners of the two cameras' patches. */
typedef struct PatchPair {
    GLOBAL const i16 *sides[2];
} PatchPair;

/* A patch that would leave the padding stops at its edge, with a pixel to spare for gradients. */
INLINE i64 patch_corner(const Strip *strip, i32 side, i32 x, i32 y) {
    const i32 first = 1 - STRIP_PAD, last = STRIP_PAD - PATCH_SIDE - 1;
    x = wrap_column(strip, strip->width, x);
    return strip_pixel(strip, side, iclamp(x - PATCH_SIDE / 2, first, strip->width + last),
                       iclamp(y - PATCH_SIDE / 2, first, strip->height + last));
}

/* The patches that a disparity of whole pixels brings to a site. */
INLINE PatchPair find_patches(GLOBAL const i16 *details, const Strip *strip, const Site site,
                              i32 dx, i32 dy) {
    const i32 x = site.x + ((dx * site.share + 128) >> 8),
              y = site.y + ((dy * site.share + 128) >> 8);
    const PatchPair pair = {
        {details + patch_corner(strip, 0, x, y), details + patch_corner(strip, 1, x - dx, y - dy)}};
    return pair;
}

/* The square of the normalised cross-correlation, or 0 where that is negative. */
INLINE float patch_likeness(const PatchPair pair, i64 stride) {
    Products both = {0}, first = {0}, second = {0};
    EACH_SAMPLE {
        const Samples a = load_samples(pair.sides[0] + SAMPLE_OFFSET, stride);
        const Samples b = load_samples(pair.sides[1] + SAMPLE_OFFSET, stride);
        both += multiply_samples(a, b);
        first += multiply_samples(a, a);
        second += multiply_samples(b, b);
    }
    const float product = (float)imax(add_products(both), 0);
    return product * product *
           real_inverse(((float)add_products(first) + NOISE_ENERGY) *
                        ((float)add_products(second) + NOISE_ENERGY));
}

/* Among many disparities, some match by chance, and a large one that is wrong does the most harm.
 * So this much of a likeness does not count. */
INLINE float doubt_of(const Strip *strip, i32 dx, i32 dy) {
    const i32 along = dy < 0 && strip->is_outward ? -3 * dy : iabs(dy);
    return real_min((float)(along + 2 * iabs(dx)) * DOUBT_A_PIXEL, MOST_DOUBT);
}

/* The sums of Lucas and Kanade's equations. A gradient is four times the mean of both patches'. */
typedef struct Gradients {
    float xx, xy, yy, x_error, y_error;
} Gradients;

INLINE Gradients patch_gradients(const PatchPair pair, i64 stride) {
    Products xx = {0}, xy = {0}, yy = {0}, x_error = {0}, y_error = {0};
    EACH_SAMPLE {
        GLOBAL const i16 *a = pair.sides[0] + SAMPLE_OFFSET, *b = pair.sides[1] + SAMPLE_OFFSET;
#define BOTH(offset) (load_samples(a + (offset), stride) + load_samples(b + (offset), stride))
        const Samples x = BOTH(1) - BOTH(-1), y = BOTH(stride) - BOTH(-stride);
#undef BOTH
        const Samples error = load_samples(b, stride) - load_samples(a, stride);
        xx += multiply_samples(x, x);
        xy += multiply_samples(x, y);
        yy += multiply_samples(y, y);
        x_error += multiply_samples(x, error);
        y_error += multiply_samples(y, error);
    }
    const Gradients sums = {(float)add_products(xx), (float)add_products(xy),
                            (float)add_products(yy), (float)add_products(x_error),
                            (float)add_products(y_error)};
    return sums;
}

#endif
