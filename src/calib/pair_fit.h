/* Estimates the rotation between two pictures from their matches by RANSAC, given the lenses. */
#ifndef WEFT_CALIB_PAIR_FIT_H
#define WEFT_CALIB_PAIR_FIT_H

#include "calib/calibration.h"

/* The error that an inlier may have, as a fraction of the diameter. It allows for distortion and
 * some parallax. */
#define LOOSE_TOLERANCE 0.012
/* A link whose error is this fraction of the diameter is far from closed. */
#define WIDE_GAP 0.2

typedef struct PairFit {
    Matrix3 rotation; /* It maps the first picture's rays to the second's. */
    double score;     /* The number of inliers, each weighted by how well it fits. */
} PairFit;

/* `tolerance` is in the second picture's pixels. */
PairFit pair_fit(const Matches *matches, const Lens *first, const Lens *second, double tolerance);

#endif
