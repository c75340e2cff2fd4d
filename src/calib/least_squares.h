/* Levenberg-Marquardt on sparse normal equations. */
#ifndef WEFT_CALIB_LEAST_SQUARES_H
#define WEFT_CALIB_LEAST_SQUARES_H

#include "calib/envelope.h"

/* Adds J'J to `normal` and J'r to `gradient`, which are zeros, and returns the cost r'r. NAN stops
 * the search. */
typedef double Linearise(void *context, const double *unknowns, const Envelope *normal,
                         double *gradient);

typedef struct LeastSquares {
    double *unknowns; /* They start at 0, and are always the best so far. */
    /* After the search, this is the Cholesky factor of J'J there, if `has_factor` is set. */
    Envelope work;
    bool has_factor;
    Envelope normal;
    double *gradient, *step, *trial, *trial_gradient;
} LeastSquares;

/* `starts` is the envelope of J'J. Returns false if memory ran out. Free the search either way. */
bool least_squares_solve(LeastSquares *search, int size, const int *starts, Linearise *linearise,
                         void *context);

/* Returns the posterior variance of one unknown. It needs the factor. */
double least_squares_variance(const LeastSquares *search, int unknown);

void least_squares_free(LeastSquares *search);

#endif
