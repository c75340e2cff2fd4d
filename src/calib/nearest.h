/* Finds each feature's nearest descriptors in another picture, by comparing all with all. */
#ifndef WEFT_CALIB_NEAREST_H
#define WEFT_CALIB_NEAREST_H

#include "calib/feature.h"

typedef struct Nearest {
    int index;            /* Of several that are as near it is the first, and of none it is -1. */
    int32_t best, second; /* These are squared distances, or INT32_MAX if there is none. */
} Nearest;

/* `of_a` gets an entry for each feature of `a`, and `of_b` one for each of `b`. */
void nearest_find(Features a, Features b, Nearest *of_a, Nearest *of_b);

#endif
