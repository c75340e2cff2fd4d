#ifndef WEFT_BASE_UTIL_H
#define WEFT_BASE_UTIL_H

#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define DIVIDE_UP(value, divisor) (((value) + (divisor)-1) / (divisor))
#define ROUND_UP(value, multiple) (DIVIDE_UP(value, multiple) * (multiple))

enum { CACHE_LINE = 64 };

/* Adds a value to `count` others that are in rising order. */
static inline void insert_sorted(double *sorted, int count, double value) {
    for (; count > 0 && sorted[count - 1] > value; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

/* Allocates uninitialised memory that starts on a cache line. Release it with free(). */
static inline void *alloc_aligned(size_t bytes) {
    return aligned_alloc(CACHE_LINE, ROUND_UP(MAX(bytes, 1), CACHE_LINE));
}

#endif
