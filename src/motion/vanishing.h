/* Fits a vanishing point to the segments that point at it. */
#ifndef WEFT_MOTION_VANISHING_H
#define WEFT_MOTION_VANISHING_H

#include "motion/segments.h"

/* A symmetric matrix of two by two. */
typedef struct Symmetric {
    double xx, xy, yy;
} Symmetric;

static inline void symmetric_add(Symmetric *sum, double weight, double x, double y) {
    sum->xx += weight * x * x;
    sum->xy += weight * x * y;
    sum->yy += weight * y * y;
}

/* Solves M v = b, where `vector` is b and becomes v. Returns false unless M is positive definite.
 */
bool symmetric_solve(Symmetric matrix, double vector[2]);
double symmetric_largest_eigenvalue(Symmetric matrix);

typedef struct VanishingPoint {
    double axis[3];       /* a unit vector */
    Matrix3 frame;        /* It turns the axis to z. */
    Symmetric covariance; /* of the axis, in the frame's x and y, in square radians */
} VanishingPoint;

/* `start` is a unit vector within a few degrees of it. Returns false if the segments do not fix
 * it. */
bool vanishing_fit(const Segments *segments, const double start[3], VanishingPoint *point);

#endif
