/* SIFT features, and the matches between them. */
#ifndef WEFT_CALIB_FEATURE_H
#define WEFT_CALIB_FEATURE_H

#include "calib/calibration.h"
#include "calib/sift/descriptor.h"

typedef struct Feature {
    double at[2];
    double orientation[2]; /* A vector from `at` that gives the keypoint's scale and orientation. */
    uint8_t descriptor[DESCRIPTOR_SIZE]; /* Its length is DESCRIPTOR_LENGTH. */
    int32_t squared_norm;                /* The descriptor's dot product with itself. */
} Feature;

/* Returns the squared distance between the descriptors. */
static inline int32_t feature_distance(const Feature *a, const Feature *b) {
    int32_t sum = 0;
    for (int bin = 0; bin < DESCRIPTOR_SIZE; bin++) {
        const int16_t difference = (int16_t)(a->descriptor[bin] - b->descriptor[bin]);
        sum += difference * difference;
    }
    return sum;
}

/* The features are ordered by octave, from fine to coarse. */
typedef struct Features {
    Feature *items;
    int count;
} Features;

/* The size of the image that SIFT searches, and the most features to keep. */
typedef struct FeatureBudget {
    double pixels;
    int features;
} FeatureBudget;

/* The second is for pictures that the first pass could not place. */
static const FeatureBudget FIRST_BUDGET = {0.3e6, 1200}, FULL_BUDGET = {1.0e6, 3000};

/* Returns the memory that features_find takes while it runs. */
double features_working_bytes(FeatureBudget budget);

/* Detects and describes features. If `lens` is given, it searches a stereographic reprojection of
 * the picture, which preserves local shapes, and ignores features less than `min_angle` from the
 * axis. Running out of memory is recorded in `calib`. */
Features features_find(Calibration *calib, const Picture *picture, int moment, const Lens *lens,
                       double min_angle, FeatureBudget budget);

/* Adds candidate matches to the pairs that seem to overlap. `features` has an entry for each moment
 * of the first picture, then of the second, and so on. Two pictures that are both `skipped` are not
 * compared. */
WeftStatus features_match(Calibration *calib, const Features *features, const bool *skipped);

#endif
