/* Bundle adjustment: the poses and lenses that bring the matches together. */
#ifndef WEFT_CALIB_BUNDLE_H
#define WEFT_CALIB_BUNDLE_H

#include "calib/job.h"

/* Each frees what the one before does, and more. */
typedef enum Freedom {
    FREE_FOCAL,
    FREE_BARREL,   /* b */
    FREE_LENS,     /* a, c and the centre */
    FREE_EACH_LENS /* a focal length and a centre for each picture */
} Freedom;

/* Moves the placed cameras, by the links that are used. Errors past `reach`, a share of the span,
 * count for less and less. Sets the solution's noise and each lens's origin. */
WeftStatus bundle_adjust(Job *job, Solution *solution, Freedom freedom, double reach);

/* The median error of a link's matches, as a share of the span. */
double link_error(const Job *job, const Solution *solution, const Link *link);

#endif
