/* SIFT features, and the matches between them. */
#ifndef WEFT_CALIB_FEATURE_H
#define WEFT_CALIB_FEATURE_H

#include "calib/job.h"

enum { DESCRIPTOR_SIZE = 128 };

typedef struct Feature {
    double at[2];
    double arm[2]; /* its size and orientation, as a step from `at` */
    int16_t descriptor[DESCRIPTOR_SIZE];
    int32_t energy; /* the descriptor's dot product with itself */
} Feature;

/* From fine to coarse. */
typedef struct Features {
    Feature *items;
    int count;
} Features;

/* How hard to look. */
typedef struct Effort {
    double pixels;
    int features;
} Effort;

/* With a lens, looks in a stereographic view, which keeps shapes as they are. `least_angle` leaves
 * out the middle of that view. Memory that runs out is noted in the job. */
Features features_find(Job *job, const Picture *picture, int moment, const Lens *lens,
                       double least_angle, Effort effort);

/* Adds to the candidates of the pairs that seem to overlap. `features` has the job's moments for
 * each picture in turn. Two pictures that are both `settled` are not compared. */
WeftStatus features_match(Job *job, const Features *features, const bool *settled);

#endif
