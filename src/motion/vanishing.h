/* Finds the directions that many segments point at, and judges each as the vertical. */
#ifndef WEFT_MOTION_VANISHING_H
#define WEFT_MOTION_VANISHING_H

#include "motion/segments.h"

enum { MAX_VANISHING_POINTS = 12 };

/* Evidence is counted in standard deviations of what segments in random directions would give. */
typedef struct VanishingPoint {
    double axis[3];  /* a unit vector, of either sign */
    double error;    /* its standard error in radians, in the direction that is worst known */
    double evidence; /* from the segments that point at it */
    double horizon;  /* the radians of its horizon along which an edge runs */
} VanishingPoint;

/* Finds those within `reach` radians of the unit vector `guess` or its opposite, with the strongest
 * first. */
WeftStatus vanishing_find(const Segments *segments, const double guess[3], double reach,
                          VanishingPoint points[MAX_VANISHING_POINTS], int *count,
                          WeftError *error);

#endif
