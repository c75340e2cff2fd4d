/* Fits a rig's rotation since a key frame to the points that it has followed, allowing for the
 * parallax of its travel and for a rolling shutter. */
#ifndef WEFT_MOTION_EGOMOTION_H
#define WEFT_MOTION_EGOMOTION_H

#include "motion/consensus.h"

typedef struct Egomotion {
    Matrix3 to_key;
    /* Near things shift towards this, which is opposite the travel, in the key frame's axes. */
    double epipole[3];
    /* A rolling shutter turns each ray by this further vector, times its y less the middle one. */
    double skew[3];
    double far_share; /* of the points that fit, those that show no parallax */
    double parallax;  /* what is typical of the others, in standard errors */
    double noise;     /* the points' scatter, in standard errors */
} Egomotion;

/* Pairs of rays, each with the whitening vectors that patch_whitening() gives. */
typedef struct Observations {
    RayPair *pairs;
    double (*whitenings)[2][3];
    int count;
    double middle; /* the y of the rays whose moment of exposure the rotation is for */
    /* The length of skew that is likely, and that under which it may be noise and is suppressed. */
    double likely_skew, least_skew;
} Observations;

/* Refines a rotation that is right to within a pixel or so. The epipole is a guess, or 0. */
Egomotion egomotion_fit(const Observations *observations, const Matrix3 *start,
                        const double epipole[3]);

/* Returns the probability that a point is part of the fixed scene. */
double egomotion_inlier_probability(const Egomotion *motion, const Observations *observations,
                                    int index);

/* Returns the weight of the points that the motion explains, far ones counting most. Scores of
 * different motions can be compared. */
double egomotion_score(const Egomotion *motion, const Observations *observations);

#endif
