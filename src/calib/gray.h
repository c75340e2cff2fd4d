/* The grey image pyramids on which calibration works. */
#ifndef WEFT_CALIB_GRAY_H
#define WEFT_CALIB_GRAY_H

#include <weft/device.h>

#include "base/util.h"

enum { MAX_LEVELS = 8 };

typedef struct Gray {
    uint8_t *pixels;
    int width, height;
} Gray;

/* Level 0 is the picture scaled down by `factor`, and each further level is half the size of the
 * one before. */
typedef struct Pyramid {
    Gray levels[MAX_LEVELS];
    int count;
    double factor, factor_down; /* The second differs only by the rounding of a copy's sides. */
    double stops;               /* Radiance is shown this much darker than it is. */
} Pyramid;

WeftStatus pyramid_create(Pyramid *pyramid, WeftDevice *device, const WeftImage *frame,
                          double max_pixels, WeftError *error);
void pyramid_free(Pyramid *pyramid);

/* Samples bilinearly, with coordinates clamped to the edges. */
static inline float gray_sample(const Gray *gray, float x, float y) {
    x = CLAMP(x, 0, gray->width - 1);
    y = CLAMP(y, 0, gray->height - 1);
    const int column = (int)x, row = (int)y;
    const uint8_t *above = gray->pixels + (size_t)row * gray->width + column;
    const uint8_t *below = row + 1 < gray->height ? above + gray->width : above;
    const int next = column + 1 < gray->width;
    const float across = x - column, down = y - row;
    const float top = above[0] + across * (above[next] - above[0]);
    const float bottom = below[0] + across * (below[next] - below[0]);
    return top + down * (bottom - top);
}

enum { MOST_SAMPLES = 256 };

/* Samples in the same way at up to MOST_SAMPLES positions, which is faster than one by one. */
void gray_sample_many(const Gray *gray, const float *xs, const float *ys, int count, float *values);

#endif
