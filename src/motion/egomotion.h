/* Fits a rig's rotation since a key frame to the points that it has followed, allowing for the
 * parallax of its travel. */
#ifndef WEFT_MOTION_EGOMOTION_H
#define WEFT_MOTION_EGOMOTION_H

#include "motion/consensus.h"

typedef struct Egomotion {
    Matrix3 to_key;
    /* The way that near things have shifted, against the travel, in the key frame's axes. */
    double drift[3];
    double far_share; /* of the points that fit, those that show no parallax */
    double parallax;  /* what is typical of the others, in standard errors */
    double noise;     /* the points' scatter, in standard errors */
} Egomotion;

/* A pair of rays, with the whitening vectors that patch_whitening() gives. */
typedef struct Observations {
    RayPair *pairs;
    double (*whitenings)[2][3];
    int count;
} Observations;

/* Refines a rotation that is right to within a pixel or so. `drift` is tried first, and may be 0.
 */
Egomotion egomotion_fit(const Observations *observations, const Matrix3 *start,
                        const double drift[3]);

/* Returns the probability that a point is part of the fixed scene. */
double egomotion_membership(const Egomotion *motion, const Observations *observations, int index);

/* Returns the weight of the points that the motion explains, far ones counting most. Scores of
 * different motions can be compared. */
double egomotion_score(const Egomotion *motion, const Observations *observations);

#endif
