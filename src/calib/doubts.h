/* Measures what makes a credible solution doubtful: pictures that add nothing to each other, and
 * matches that no rotation explains. */
#ifndef WEFT_CALIB_DOUBTS_H
#define WEFT_CALIB_DOUBTS_H

#include "calib/calibration.h"

/* The pairs of pictures of which one lies almost wholly within the other. */
typedef struct Redundancy {
    int pairs;
    /* These describe the first such pair. `zoom` is the inner one's scale over the outer one's. */
    int inner, outer;
    double overlap, zoom;
} Redundancy;

Redundancy doubts_find_redundancy(const Calibration *calib, const Solution *solution);

/* If the residual is large, returns the link with the largest and sets that, in pixels. Otherwise
 * returns NULL. */
const Link *doubts_find_misfit(const Calibration *calib, const Solution *solution, double *pixels);

#endif
