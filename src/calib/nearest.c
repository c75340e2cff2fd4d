#include "calib/nearest.h"

#include "base/cpu_level.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { BATCH = 4 };

static inline void update_nearest(Nearest *nearest, int index, int32_t distance) {
    if (distance < nearest->best)
        *nearest = (Nearest){index, distance, nearest->best};
    else if (distance < nearest->second)
        nearest->second = distance;
}

/* BATCH dot products are summed at once, so that each load serves them all. Processors multiply
 * and add words faster than unsigned bytes. */
static void compare_all(Features a, Features b, Nearest *of_a, Nearest *of_b) {
    for (int i = 0; i < a.count; i += BATCH) {
        int16_t rows[BATCH][DESCRIPTOR_SIZE];
        for (int k = 0; k < BATCH; k++)
            for (int bin = 0; bin < DESCRIPTOR_SIZE; bin++)
                rows[k][bin] = a.items[MIN(i + k, a.count - 1)].descriptor[bin];
        for (int j = 0; j < b.count; j++) {
            int32_t dots[BATCH] = {0};
            for (int bin = 0; bin < DESCRIPTOR_SIZE; bin++)
                for (int k = 0; k < BATCH; k++)
                    dots[k] += rows[k][bin] * (int16_t)b.items[j].descriptor[bin];
            for (int k = 0; k < BATCH && i + k < a.count; k++) {
                const int32_t distance =
                    a.items[i + k].squared_norm + b.items[j].squared_norm - 2 * dots[k];
                update_nearest(&of_a[i + k], j, distance);
                update_nearest(&of_b[j], i + k, distance);
            }
        }
    }
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))

/* A vector holds a distance for each of ROWS features, or one of the PARTS of a descriptor. */
enum { ROWS = 8, PARTS = DESCRIPTOR_SIZE / 16 };

typedef int32_t Integers __attribute__((vector_size(ROWS * sizeof(int32_t))));

AVX2 static inline __m256i load_part(const Feature *feature, int part) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)feature->descriptor + part));
}

/* Returns four rows' dot products with the feature, each as two sums: one in each half. */
AVX2 static inline __m256i multiply_four(const __m256i *rows, const Feature *feature) {
    __m256i first = {0}, second = {0}, third = {0}, fourth = {0};
    /* Fully unrolled, this loop would keep more products than there are registers. */
#pragma GCC unroll 2
    for (int part = 0; part < PARTS; part++, rows += ROWS) {
        const __m256i words = load_part(feature, part);
        first = _mm256_add_epi32(first, _mm256_madd_epi16(rows[0], words));
        second = _mm256_add_epi32(second, _mm256_madd_epi16(rows[1], words));
        third = _mm256_add_epi32(third, _mm256_madd_epi16(rows[2], words));
        fourth = _mm256_add_epi32(fourth, _mm256_madd_epi16(rows[3], words));
    }
    return _mm256_hadd_epi32(_mm256_hadd_epi32(first, second), _mm256_hadd_epi32(third, fourth));
}

AVX2 static inline __m256i dot_products(const __m256i *rows, const Feature *feature) {
    const __m256i low = multiply_four(rows, feature), high = multiply_four(rows + 4, feature);
    return _mm256_add_epi32(_mm256_permute2x128_si256(low, high, 0x20),
                            _mm256_permute2x128_si256(low, high, 0x31));
}

/* Compares up to ROWS features of `a`, from `start` on, with all of `b`. Few distances are under a
 * second best, so one test passes over most vectors of them. */
AVX2 static void compare_rows(Features a, int start, Features b, Nearest *of_a, Nearest *of_b) {
    const int count = MIN(a.count - start, ROWS);
    __m256i rows[PARTS * ROWS];
    Integers norms = {0}, seconds = {0};
    for (int row = 0; row < ROWS; row++) {
        const Feature *feature = &a.items[start + MIN(row, count - 1)];
        for (int part = 0; part < PARTS; part++)
            rows[part * ROWS + row] = load_part(feature, part);
        norms[row] = feature->squared_norm;
        seconds[row] = INT32_MAX;
    }
    for (int j = 0; j < b.count; j++) {
        const Integers distances =
            norms + b.items[j].squared_norm - 2 * (Integers)dot_products(rows, &b.items[j]);
        const Integers is_near = (distances < seconds) | (distances < of_b[j].second);
        for (int left = _mm256_movemask_ps((__m256)is_near) & ((1 << count) - 1); left;
             left &= left - 1) {
            const int row = __builtin_ctz(left);
            update_nearest(&of_a[start + row], j, distances[row]);
            update_nearest(&of_b[j], start + row, distances[row]);
            seconds[row] = of_a[start + row].second;
        }
    }
}
#endif

static void clear(Nearest *nearest, int count) {
    for (int i = 0; i < count; i++)
        nearest[i] = (Nearest){-1, INT32_MAX, INT32_MAX};
}

void nearest_find(Features a, Features b, Nearest *of_a, Nearest *of_b) {
    clear(of_a, a.count);
    clear(of_b, b.count);
#ifdef __x86_64__
    if (cpu_level_available(CPU_AVX2)) {
        for (int start = 0; start < a.count; start += ROWS)
            compare_rows(a, start, b, of_a, of_b);
        return;
    }
#endif
    compare_all(a, b, of_a, of_b);
}
