/* Judges a guess at the pose of a plain picture, by its shading and that of the placed ones. */
#ifndef WEFT_CALIB_SHADE_H
#define WEFT_CALIB_SHADE_H

#include "calib/job.h"

/* Sums over overlaps, each about its own mean, since exposures differ. */
typedef struct Shading {
    double differences, radii, products; /* of log greys, of squared radii, and of both */
    double contrast;
    int count;
} Shading;

/* It has no detail, except at its edges, but it is shaded, as a blank is not. */
bool shade_is_plain(const Picture *picture);

/* Adds the guess's overlaps with the placed pictures. */
void shade_compare(const Job *job, const Solution *solution, int index, const Camera *guess,
                   Shading *shading);

/* 0 if the overlaps agree but for exposure and vignetting; about 1 if they are unrelated. */
double shade_misfit(const Shading *shading);

/* Whether the guess fills a hole, hides no detail, and is about as bright as its neighbours. */
bool shade_admits(const Job *job, const Solution *solution, int index, const Camera *guess);

#endif
