/* The rotation between two pictures that most of their matches agree on, given the lenses. */
#ifndef WEFT_CALIB_PAIR_FIT_H
#define WEFT_CALIB_PAIR_FIT_H

#include "calib/job.h"

/* How far a match may miss, as a share of the span: room for distortion and some parallax. */
#define LOOSE_TOLERANCE 0.012

typedef struct PairFit {
    Matrix3 rotation; /* from the first's rays to the second's */
    double score;     /* the matches that agree, each counted by how well */
} PairFit;

/* `tolerance` is in the second picture's pixels. */
PairFit pair_fit(const Matches *matches, const Lens *first, const Lens *second, double tolerance);

#endif
