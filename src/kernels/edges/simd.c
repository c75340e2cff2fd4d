/* The filters keep even and odd columns in separate vectors of 16 bits, so that bytes are widened
 * by a mask or a shift and nothing ever crosses lanes. */
#include "kernels/edges/cpu_walk.h"
#include "kernels/edges/simd_gray.h"
#include "kernels/edges/simd_magnitude.h"

DECLARE_CPU_KERNEL(edges);

enum { LINE_BYTES = 64 };

/* Prefetches `vectors` vectors' worth of the next source row. */
INLINE void prefetch_next(Prefetch *prefetch, int vectors) {
    if (prefetch->next >= prefetch->end)
        return;
    for (int at = 0; at < vectors * VECTOR_BYTES; at += LINE_BYTES)
        __builtin_prefetch(prefetch->next + at, 0, 2);
    prefetch->next += vectors * VECTOR_BYTES;
}

INLINE void store_up_to(u8 *to, vu16 pairs, int count) {
    if (__builtin_expect(count >= LANES8, 1)) {
        vstore(to, pairs);
    } else {
        u8 bytes[LANES8];
        vstore(bytes, pairs);
        memcpy(to, bytes, (size_t)count);
    }
}

/* The last vector overlaps the one before it. */
INLINE void gray_vectors(const EdgesArgs *args, int pixel, const u8 *source, u8 *gray, int count) {
    const int shift = args->shift;
    const bool blue_first = args->blue_first;
    for (int next = 0; next < count; next += LANES8) {
        const int x = imin(next, count - LANES8);
        vstore(gray + x, gray_vector(source + x * pixel_bytes(pixel), pixel, shift, blue_first));
    }
}

static void gray_row(const EdgesArgs *args, const u8 *source, u8 *gray, int count) {
    if (count < LANES8)
        for (int x = 0; x < count; x++)
            gray[x] = (u8)gray_at(args, args->pixel, source, x);
    else if (args->pixel == PIXEL_LUMA8)
        memcpy(gray, source, (size_t)count);
    else if (args->pixel == PIXEL_LUMA16)
        gray_vectors(args, PIXEL_LUMA16, source, gray, count);
    else if (args->pixel == PIXEL_RGB24)
        gray_vectors(args, PIXEL_RGB24, source, gray, count);
    else if (args->pixel == PIXEL_RGBA)
        gray_vectors(args, PIXEL_RGBA, source, gray, count);
    else if (args->pixel == PIXEL_RGB48)
        gray_vectors(args, PIXEL_RGB48, source, gray, count);
    else if (args->pixel == PIXEL_RGBA64)
        gray_vectors(args, PIXEL_RGBA64, source, gray, count);
    else
        gray_vectors(args, PIXEL_RGB210, source, gray, count);
}

INLINE vi16 weigh(vu8 pairs, short first, short second) {
    return dot_pairs_u8(pairs, (vi8)((vi16){0} + (short)(first | second << 8)));
}

static void blur_across(const u8 *gray, u16 *across, int count, Prefetch *prefetch) {
    Prefetch fetch = *prefetch;
    for (int x = 0; x < count; x += LANES8) {
        const vu8 a = vload(gray + x), b = vload(gray + x + 2);
        const vu8 c = vload(gray + x + 4), d = vload(gray + x + 6);
        vstore(across + x, weigh(a, 1, 2) + weigh(b, 3, 4) + weigh(c, 3, 2) + weigh(d, 1, 0));
        vstore(across + x + LANES16,
               weigh(a, 0, 1) + weigh(b, 2, 3) + weigh(c, 4, 3) + weigh(d, 2, 1));
        prefetch_next(&fetch, 1);
    }
    *prefetch = fetch;
}

/* The weights 1 2 3 4 3 2 1 are the sum of four nested boxes. */
INLINE vu16 sum_down(const u16 *const rows[BLUR_TAPS], int at) {
    vu16 box = (vu16)vload(rows[BLUR_RADIUS] + at), sum = box;
    for (int reach = 1; reach <= BLUR_RADIUS; reach++) {
        box += (vu16)vload(rows[BLUR_RADIUS - reach] + at) +
               (vu16)vload(rows[BLUR_RADIUS + reach] + at);
        sum += box;
    }
    return sum;
}

static void blur_down(const u16 *const across[BLUR_TAPS], u8 *blurred, int count,
                      Prefetch *prefetch) {
    /* The pointers are copied, so that the compiler knows that stores cannot change them. */
    const u16 *rows[BLUR_TAPS];
    memcpy(rows, across, sizeof rows);
    Prefetch fetch = *prefetch;
    for (int x = 0; x < count; x += LANES8) {
        const vu16 even = sum_down(rows, x), odd = sum_down(rows, x + LANES16);
        store_up_to(blurred + x, even >> 8 | (odd & 0xff00), count - x);
        prefetch_next(&fetch, 1);
    }
    *prefetch = fetch;
}

/* The Sobel filter's vertical halves, for the even and the odd columns of a vector. */
typedef struct Columns {
    vi16 sum[2], difference[2];
} Columns;

INLINE Columns columns_at(const u8 *above, const u8 *level, const u8 *below) {
    const vu16 a = (vu16)vload(above), b = (vu16)vload(level), c = (vu16)vload(below);
    return (Columns){{(vi16)((a & 255) + (c & 255)) + weigh((vu8)b, 2, 0),
                      (vi16)((a >> 8) + (c >> 8)) + weigh((vu8)b, 0, 2)},
                     {(vi16)((c & 255) - (a & 255)), (vi16)((c >> 8) - (a >> 8))}};
}

static void sobel_row(const u8 *const smooth[3], u8 *edges, int count, Prefetch *prefetch) {
    const u8 *above = smooth[0], *level = smooth[1], *below = smooth[2];
    Prefetch fetch = *prefetch;
    for (int x = 0; x < count; x += LANES8) {
        const Columns left = columns_at(above + x, level + x, below + x);
        const Columns right = columns_at(above + x + 2, level + x + 2, below + x + 2);
        const vi16 middle = left.difference[1] + right.difference[0];
        const vu16 even = magnitude_vector(right.sum[0] - left.sum[0],
                                           left.difference[0] + left.difference[1] + middle);
        const vu16 odd = magnitude_vector(right.sum[1] - left.sum[1],
                                          middle + right.difference[0] + right.difference[1]);
        store_up_to(edges + x, even | odd << 8, count - x);
        prefetch_next(&fetch, 2);
    }
    *prefetch = fetch;
}

void SIMD_NAME(edges)(const KernelCall *call, int job) {
    walk_tile(call, job);
}
