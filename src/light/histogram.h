/* The distribution of light in pictures of radiance, from which their level and white follow. */
#ifndef WEFT_LIGHT_HISTOGRAM_H
#define WEFT_LIGHT_HISTOGRAM_H

#include "base/pool.h"

#include <weft/image.h>

enum { HISTOGRAM_SHIFT = 4, HISTOGRAM_BINS = 65536 >> HISTOGRAM_SHIFT };

/* It counts pixels by the code of their brightest colour. Start it from zeros. */
typedef struct Histogram {
    uint64_t counts[HISTOGRAM_BINS];
    int peak; /* the highest code */
} Histogram;

/* Adds the pixels that are not transparent, of one row in `step`. The picture is on the host. */
WeftStatus histogram_add(Histogram *histogram, Pool *pool, const WeftImage *radiance, int step,
                         WeftError *error);

/* Returns the light that this share of the pixels does not exceed. Black is left out. */
double histogram_quantile(const Histogram *histogram, double share);

/* Returns the geometric mean of the light, without its darkest and brightest parts. */
double histogram_key(const Histogram *histogram);

#endif
