#include "kernels/demosaic/lanes_vector.h"

#include "kernels/demosaic/cpu_tile.h"
#include "kernels/mipi_simd.h"

DECLARE_CPU_KERNEL(demosaic);

/* Each step handles a vector of even columns and a vector of odd columns. */
enum { STEP = 2 * LANE_COUNT };

INLINE void split_columns(const u16 *samples, Lanes *even, Lanes *odd) {
    const vu32 first = (vu32)vload(samples), second = (vu32)vload(samples + LANE_COUNT);
    *even = narrow_u16((vi32)(first & 65535), (vi32)(second & 65535));
    *odd = narrow_u16((vi32)(first >> 16), (vi32)(second >> 16));
}

INLINE void store_columns(u16 *row, int x, Lanes even, Lanes odd, int bits) {
    lanes_store(row + x / 2, widened(even, bits));
    lanes_store(row + TILE_QUADS + x / 2, widened(odd, bits));
}

static void load_mipi_row(const Tile *tile, const DemosaicArgs *args, u16 *row, const u8 *source) {
    u16 samples[TILE_WIDTH] = {0};
    const int columns = columns_needed(tile), first = imax(-tile->source_x, 0);
    const int end = imax(first, imin(TILE_WIDTH, args->width - tile->source_x));
    unpack_run(source, args->width, args->mipi_bits, tile->source_x + first, end - first,
               samples + first);
    for (int x = 0; x < first; x++)
        samples[x] = source_sample(args, source, tile->source_x + x);
    for (int x = end; x < columns; x++)
        samples[x] = source_sample(args, source, tile->source_x + x);
    for (int x = 0; x < columns; x += STEP) {
        Lanes even, odd;
        split_columns(samples + x, &even, &odd);
        store_columns(row, x, even, odd, args->source_bits);
    }
}

static void load_row(const Tile *tile, const DemosaicArgs *args, int y, const u8 *source) {
    const int bits = args->source_bits, bytes = args->source_bytes, columns = columns_needed(tile);
    u16 *row = tile->planes + plane_index(PLANE_MOSAIC, 0, y);
    if (args->mipi_bits) {
        load_mipi_row(tile, args, row, source);
        return;
    }
    for (int x = 0; x < columns; x += STEP) {
        const int from = tile->source_x + x;
        const bool is_inside = from >= 0 && from + STEP <= args->width;
        Lanes even, odd;
        if (is_inside && bytes == 1) {
            const Lanes pairs = (Lanes)vload(source + from);
            even = pairs & 255;
            odd = pairs >> 8;
        } else {
            u16 edge[STEP];
            for (int index = 0; !is_inside && index < STEP; index++)
                edge[index] = x + index < columns ? source_sample(args, source, from + index) : 0;
            split_columns(is_inside ? (const u16 *)source + from : edge, &even, &odd);
        }
        store_columns(row, x, even, odd, bits);
    }
}

/* Stores a[0], b[0], c[0], a[1] and so on, in 32-bit words. */
INLINE void store_word_triples(u16 *to, Lanes a, Lanes b, Lanes c) {
#if VECTOR_BYTES == 64
    static const u32 orders[3][16] = {
        {0, 16, 0, 1, 17, 1, 2, 18, 2, 3, 19, 3, 4, 20, 4, 5},
        {21, 5, 6, 22, 6, 7, 23, 7, 8, 24, 8, 9, 25, 9, 10, 26},
        {10, 11, 27, 11, 12, 28, 12, 13, 29, 13, 14, 30, 14, 15, 31, 15}};
    static const __mmask16 from_c[3] = {0x4924, 0x2492, 0x9249};
    for (size_t part = 0; part < 3; part++) {
        const __m512i order = (__m512i)vload(orders[part]);
        const __m512i two = _mm512_permutex2var_epi32((__m512i)a, order, (__m512i)b);
        vstore(to + part * LANE_COUNT,
               _mm512_mask_permutexvar_epi32(two, from_c[part], order, (__m512i)c));
    }
#elif VECTOR_BYTES == 32
    const __m256i x =
        _mm256_permutevar8x32_epi32((__m256i)a, _mm256_setr_epi32(0, 3, 6, 1, 4, 7, 2, 5));
    const __m256i y =
        _mm256_permutevar8x32_epi32((__m256i)b, _mm256_setr_epi32(5, 0, 3, 6, 1, 4, 7, 2));
    const __m256i z =
        _mm256_permutevar8x32_epi32((__m256i)c, _mm256_setr_epi32(2, 5, 0, 3, 6, 1, 4, 7));
    vstore(to, _mm256_blend_epi32(_mm256_blend_epi32(x, y, 0x92), z, 0x24));
    vstore(to + LANE_COUNT, _mm256_blend_epi32(_mm256_blend_epi32(x, y, 0x24), z, 0x49));
    vstore(to + STEP, _mm256_blend_epi32(_mm256_blend_epi32(x, y, 0x49), z, 0x92));
#else
    vst3q_u32((u32 *)to, (uint32x4x3_t){{(uint32x4_t)a, (uint32x4_t)b, (uint32x4_t)c}});
#endif
}

/* Arranges the samples so that zip_low takes the whole first half, and zip_high the second. */
INLINE Lanes load_for_zip(const u16 *from, int bits) {
    const Lanes samples = bits == 16 ? lanes_load(from) : narrowed(lanes_load(from), bits);
#if VECTOR_BYTES == 64
    return (Lanes)_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7),
                                           (__m512i)samples);
#elif VECTOR_BYTES == 32
    return (Lanes)_mm256_permute4x64_epi64((__m256i)samples, 0xd8);
#else
    return samples;
#endif
}

INLINE void interleave_row(const Tile *tile, int y, int bits, u16 *line) {
    const u16 *first = tile->planes + plane_index(PLANE_RED, tile->left, y);
    const u16 *second = tile->planes + plane_index(PLANE_RED, tile->left + 1, y);
    const size_t green = PLANE_SIZE, blue = 2 * green, width = (size_t)tile->width;
    for (size_t pair = 0; 2 * pair < width; pair += LANE_COUNT) {
        const Lanes r0 = load_for_zip(first + pair, bits), r1 = load_for_zip(second + pair, bits);
        const Lanes g0 = load_for_zip(first + green + pair, bits),
                    g1 = load_for_zip(second + green + pair, bits);
        const Lanes b0 = load_for_zip(first + blue + pair, bits),
                    b1 = load_for_zip(second + blue + pair, bits);
        store_word_triples(line + 6 * pair, zip_low(r0, g0), zip_low(b0, r1), zip_low(g1, b1));
        store_word_triples(line + 6 * (pair + LANE_COUNT / 2), zip_high(r0, g0), zip_high(b0, r1),
                           zip_high(g1, b1));
    }
}

INLINE void copy_pixels(u8 *target, i64 step, const u8 *line, size_t pixel_bytes, int count) {
    if (step == (i64)pixel_bytes)
        memcpy(target, line, pixel_bytes * (size_t)count);
    else
        for (int x = 0; x < count; x++)
            memcpy(target + x * step, line + (size_t)x * pixel_bytes, pixel_bytes);
}

static void store_row(const Tile *tile, const DemosaicArgs *args, int y, u8 *target) {
    _Alignas(VECTOR_BYTES) u16 line[3 * TILE_WIDTH];
    if (args->target_bits == 16)
        interleave_row(tile, y, 16, line);
    else
        interleave_row(tile, y, args->target_bits, line);
    if (args->target_bytes == 2) {
        copy_pixels(target, args->step_x, (const u8 *)line, 6, tile->width);
        return;
    }
    for (int at = 0; at < 3 * tile->width; at += STEP)
        vstore((u8 *)line + at,
               narrow_u8((vi16)vload(line + at), (vi16)vload(line + at + LANE_COUNT)));
    copy_pixels(target, args->step_x, (const u8 *)line, 3, tile->width);
}

void SIMD_NAME(demosaic)(const KernelCall *call, int job) {
    run_tile(call, job);
}
