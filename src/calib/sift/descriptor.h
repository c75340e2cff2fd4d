/* A keypoint's orientations and its descriptor, which are histograms of the gradients round it. The
 * keypoint must be of the current octave. */
#ifndef WEFT_CALIB_SIFT_DESCRIPTOR_H
#define WEFT_CALIB_SIFT_DESCRIPTOR_H

#include <stdint.h>

#include "calib/sift/keypoints.h"

enum { MAX_ORIENTATIONS = 2, DESCRIPTOR_SIZE = 128, DESCRIPTOR_LENGTH = 512 };

/* Finds the dominant directions of the gradient, strongest first, and returns how many there are.
 * They are in radians, from the x axis towards the y axis. */
int keypoint_orientations(const ScaleSpace *space, const Keypoint *key,
                          double angles[MAX_ORIENTATIONS]);

/* As a vector, the descriptor has a length of DESCRIPTOR_LENGTH. */
void keypoint_describe(const ScaleSpace *space, const Keypoint *key, double angle,
                       uint8_t descriptor[DESCRIPTOR_SIZE]);

#endif
