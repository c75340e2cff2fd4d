/* Estimates the plane transform between two pictures from their matches by RANSAC. */
#ifndef WEFT_CALIB_FLAT_PLANE_FIT_H
#define WEFT_CALIB_FLAT_PLANE_FIT_H

#include "calib/calibration.h"

/* The transforms map the first picture's points to the second's. A score is the number of inliers,
 * each weighted by how well it fits. */
typedef struct PlaneFit {
    Matrix3 similarity, homography;
    double similarity_score, score;
} PlaneFit;

/* `tolerance` is in the second picture's pixels. */
PlaneFit plane_fit(const Matches *matches, const Lens *first, const Lens *second, double tolerance);

#endif
