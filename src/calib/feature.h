/* SIFT features, and the matches between them. */
#ifndef WEFT_CALIB_FEATURE_H
#define WEFT_CALIB_FEATURE_H

#include "calib/calibration.h"

enum { DESCRIPTOR_SIZE = 128 };

typedef struct Feature {
    double at[2];
    double orientation[2]; /* A vector from `at` that gives the keypoint's scale and orientation. */
    int16_t descriptor[DESCRIPTOR_SIZE];
    int32_t squared_norm; /* The descriptor's dot product with itself. */
} Feature;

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
