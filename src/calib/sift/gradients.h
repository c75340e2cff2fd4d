/* The gradients round a keypoint, on a square grid that is scaled and turned with it. They cost the
 * same at every scale, and none are computed where no keypoint is described. */
#ifndef WEFT_CALIB_SIFT_GRADIENTS_H
#define WEFT_CALIB_SIFT_GRADIENTS_H

#include "calib/sift/keypoints.h"

/* The rows are padded to whole vectors. */
enum { GRADIENTS_SIDE = 20, GRADIENTS_STRIDE = 24 };

typedef struct Gradients {
    /* These are weighted by a Gaussian window, and are 0 outside the image. */
    float magnitudes[GRADIENTS_SIDE * GRADIENTS_STRIDE];
    /* These run from 0 to 1 turn, from the grid's x axis towards its y axis. */
    float directions[GRADIENTS_SIDE * GRADIENTS_STRIDE];
} Gradients;

/* The keypoint must be of the current octave. The grid's `width` and the sigma of its `window` are
 * multiples of the keypoint's sigma, and `angle` is that of its x axis, in radians. */
void gradients_sample(const ScaleSpace *space, const Keypoint *key, double angle, double width,
                      double window, Gradients *gradients);

#endif
