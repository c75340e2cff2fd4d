/* Finds the rotation that most pairs of rays agree on, by RANSAC. */
#ifndef WEFT_MOTION_CONSENSUS_H
#define WEFT_MOTION_CONSENSUS_H

#include <stdint.h>

#include "base/vector.h"

/* One point's unit rays in an earlier frame and in this one. */
typedef struct RayPair {
    double then[3], now[3], weight;
} RayPair;

/* Returns the rotation that takes `now` to `then`, within about `tolerance` radians, for the
 * greatest weight of pairs. `guess` is tried too, and is returned if there are too few pairs. */
Matrix3 consensus_rotation(const RayPair *pairs, int count, double tolerance, const Matrix3 *guess);

/* Returns the squared angle by which the rotation misses. */
double consensus_miss(const RayPair *pair, const Matrix3 *rotation);

/* Returns the index of the `draw`th sample of a fixed sequence that looks random. */
static inline int consensus_sample(int draw, int count) {
    uint32_t bits = (uint32_t)(draw + 1) * 0x9e3779b9U;
    bits = (bits ^ bits >> 15) * 0x85ebca6bU;
    return (int)((uint64_t)(bits ^ bits >> 13) * (uint64_t)count >> 32);
}

#endif
