/* Finds which pictures of a large set share features, without comparing every two of them. */
#ifndef WEFT_CALIB_FEATURE_INDEX_H
#define WEFT_CALIB_FEATURE_INDEX_H

#include "calib/feature.h"

enum { INDEX_BYTES_A_FEATURE = 56 };

/* Adds the likeliest pairs of each picture that is not `skipped`, and marks the very likeliest as
 * `searched`. The arguments are those of features_match. */
WeftStatus feature_index_add_pairs(Calibration *calib, const Features *features,
                                   const bool *skipped);

#endif
