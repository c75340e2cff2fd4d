/* Reads the numbers of binary logs, and fits their clocks. */
#ifndef WEFT_MEDIA_TELEMETRY_NUMBERS_H
#define WEFT_MEDIA_TELEMETRY_NUMBERS_H

#include "media/chunks.h"

#include <string.h>

/* Two clocks that both count real seconds differ by less than this fraction. */
#define MAX_DRIFT 0.002

static inline double float_from_bits(uint64_t bits) {
    const uint32_t word = (uint32_t)bits;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A least-squares line of y against x, updated as Welford's variance is. Zero it first. */
typedef struct LineFit {
    double count, mean_x, mean_y, xx, xy;
} LineFit;

static inline void line_fit_add(LineFit *fit, double x, double y) {
    const double step = x - fit->mean_x;
    fit->count++;
    fit->mean_x += step / fit->count;
    fit->mean_y += (y - fit->mean_y) / fit->count;
    fit->xx += step * (x - fit->mean_x);
    fit->xy += step * (y - fit->mean_y);
}

/* It is 0 unless there are two distinct x. */
static inline double line_fit_slope(const LineFit *fit) {
    return fit->xx > 0 ? fit->xy / fit->xx : 0;
}

static inline double line_fit_at(const LineFit *fit, double x) {
    return fit->mean_y + line_fit_slope(fit) * (x - fit->mean_x);
}

#endif
