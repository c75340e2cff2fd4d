/* Rotations, a median and a seeded random number generator. */
#ifndef WEFT_CALIB_NUMERIC_H
#define WEFT_CALIB_NUMERIC_H

#include <stdint.h>

#include "base/rotation.h"

static inline double square(double value) {
    return value * value;
}

static inline double length_2d(double x, double y) {
    return sqrt(x * x + y * y);
}

static inline double distance_2d(const double a[2], const double b[2]) {
    return length_2d(a[0] - b[0], a[1] - b[1]);
}

static inline int random_below(uint64_t *state, int limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 32) * (uint64_t)limit >> 32);
}

/* Returns the rotation that maps rays of the camera `from` to rays of the camera `to`. */
Matrix3 rotation_relative(const Matrix3 *from, const Matrix3 *to);

/* Makes the rotation whose third row is along `ahead` and whose second is nearest to `down`.
 * Returns false if the two are parallel. */
bool rotation_from_axes(const double ahead[3], const double down[3], Matrix3 *rotation);

/* Sorts the values and returns their median, or 0 if there are none. */
double median(double *values, int count);

#endif
