/* Tests a guess at the pose of a plain (featureless) picture, by comparing its smooth shading with
 * that of the placed pictures. */
#ifndef WEFT_CALIB_SHADING_H
#define WEFT_CALIB_SHADING_H

#include "calib/calibration.h"

/* Sums over overlaps. Each overlap's mean is subtracted first, since exposures differ. */
typedef struct Shading {
    /* The sums of squares of the differences in log grey level and in squared radius, and the sum
     * of their products. */
    double differences, radii, products;
    double contrast;
    int count;
} Shading;

/* Returns whether the picture has no detail away from its edges, yet is not a uniform blank. */
bool shading_is_plain(const Picture *picture);

/* Adds to the sums the overlaps that the guess has with the placed pictures. */
void shading_compare(const Calibration *calib, const Solution *solution, int index,
                     const Camera *guess, Shading *shading);

/* Returns 0 if the overlaps differ only by exposure and vignetting, and about 1 if they are
 * unrelated. */
double shading_error(const Shading *shading);

/* Returns whether the guess fills a hole, hides no detail, and is about as bright as its
 * neighbours. */
bool shading_accepts(const Calibration *calib, const Solution *solution, int index,
                     const Camera *guess);

#endif
