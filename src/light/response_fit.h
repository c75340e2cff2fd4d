/* Estimating a camera's response, and the true ratios of its exposures, from pairs of shots. */
#ifndef WEFT_LIGHT_RESPONSE_FIT_H
#define WEFT_LIGHT_RESPONSE_FIT_H

#include "light/response.h"

enum { COMPARISON_POINTS = 48 };

/* The values that a darker and a brighter shot give the same light. */
typedef struct ValuePair {
    float dark, bright;
} ValuePair;

/* The comparametric function of two shots. Ratios are natural logarithms. */
typedef struct Comparison {
    int count;
    ValuePair points[COMPARISON_POINTS];
    /* How well each point is measured, and that lowered for a point that fits badly. */
    float support[COMPARISON_POINTS], weights[COMPARISON_POINTS];
    double stated; /* the ratio of the exposures that the camera gave, or NAN */
    double ratio;  /* the one that was found */
} Comparison;

/* Sets the points to medians of the samples, which are reordered. */
void comparison_of_samples(Comparison *comparison, ValuePair *samples, int count);

/* Sets the ratio by a response that is known. NULL means that light is the square of a value. */
void comparison_solve(Comparison *comparison, const Response *response);

/* Finds the response. Pictures fix it and their ratios only up to a common power. That is
 * taken from the stated ratios, or without them from `response` as it is given. */
void response_fit(Response *response, Comparison *const *comparisons, int count);

#endif
