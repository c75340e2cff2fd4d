/* Along a strip small errors add up, so that it would bend, fan out or shrink. These priors hold
 * each picture near the scale and the angle that most have, and square to the plane. They have
 * heavy tails, and so let go of a picture that really differs. */
#ifndef WEFT_CALIB_FLAT_PRIORS_H
#define WEFT_CALIB_FLAT_PRIORS_H

#include "calib/flat/link_sums.h"

typedef struct Prior {
    double mean, sigma;
} Prior;

typedef struct Priors {
    Prior scale, angle;
} Priors;

/* Learns them from the pictures of these links. `scratch` has room for a number for each link. */
Priors priors_find(const Mosaic *mosaic, const Link *const *links, int count, double noise,
                   double *scratch);

/* Returns the cost of one of a picture's values, and adds to that unknown's normal equation. */
double priors_add(const Priors *priors, const Picture *picture, const Estimate *estimate, int slot,
                  double *diagonal, double *gradient);

#endif
