/* Makes initial guesses at the lens, by testing which lenses let a pure rotation explain each
 * pair's matches. */
#ifndef WEFT_CALIB_GUESS_H
#define WEFT_CALIB_GUESS_H

#include "calib/calibration.h"

enum { MAX_GUESSES = 4, MIN_MATCHES = 5 };

typedef struct LensGuess {
    bool fisheye;
    bool hinted;  /* The focal length comes from the hints. */
    double focal; /* As a fraction of the diameter, at a zoom of 1. */
} LensGuess;

Lens guess_lens(const Calibration *calib, const LensGuess *guess, int picture);

/* Lists the guesses that are worth solving from. A picture that turns out to be zoomed gets a lens
 * of its own. With known lenses there is one guess, for which guess_lens returns those. */
WeftStatus guess_lenses(Calibration *calib, LensGuess guesses[MAX_GUESSES], int *count);

#endif
