/* First guesses at the lens, from how well each lets a rotation explain the pairs' matches. */
#ifndef WEFT_CALIB_GUESS_H
#define WEFT_CALIB_GUESS_H

#include "calib/job.h"

enum { MAX_GUESSES = 4, LEAST_MATCHES = 5 };

typedef struct Guess {
    bool fisheye;
    bool hinted;  /* it is what the hints say */
    double focal; /* as a share of the span, at a zoom of 1 */
} Guess;

Lens guess_lens(const Job *job, const Guess *guess, int picture);

/* Gives those worth solving from. Pictures that turn out to be zoomed get a lens of their own. */
WeftStatus guess_lenses(Job *job, Guess guesses[MAX_GUESSES], int *count);

#endif
