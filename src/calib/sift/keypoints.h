/* SIFT's keypoints: the extrema of the difference of Gaussians, in position and in scale. */
#ifndef WEFT_CALIB_SIFT_KEYPOINTS_H
#define WEFT_CALIB_SIFT_KEYPOINTS_H

#include "calib/sift/scale_space.h"

typedef struct Keypoint {
    float x, y, sigma;      /* These are interpolated, and in the image's pixels. */
    int column, row, level; /* The sample of the octave about which they were interpolated. */
    float response;         /* The size of the difference of Gaussians at that sample. */
} Keypoint;

/* It starts as zeros, and its owner frees `items`. */
typedef struct Keypoints {
    Keypoint *items;
    int count, capacity;
} Keypoints;

/* Replaces the list with the keypoints of the current octave whose contrast is over `threshold`, in
 * the image's grey levels. Returns false if memory runs out. */
bool keypoints_find(const ScaleSpace *space, double threshold, Keypoints *keypoints);

#endif
