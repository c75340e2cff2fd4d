/* Chooses which pairs of a large set are worth comparing, as all of them would be too many. */
#ifndef WEFT_CALIB_PAIRS_H
#define WEFT_CALIB_PAIRS_H

#include "calib/calibration.h"

/* In a set of up to this many pictures, every two have a pair. */
enum { FEW_PICTURES = 32 };

/* A choice has a flag for every two pictures. It is NULL if memory ran out; free it. */
bool *choice_create(int count);

static inline int choice_index(int a, int b) {
    return MAX(a, b) * (MAX(a, b) - 1) / 2 + MIN(a, b);
}

/* Chooses the picture's pairs with the `most` others that have the highest scores above 0. */
void choose_best(const Calibration *calib, int picture, const float *scores, int most,
                 bool *choice);

/* Chooses the pairs that lie up to `reach` apart in the order of the inputs, or of their names. */
void choose_consecutive(const Calibration *calib, int reach, bool *choice);

/* Adds the chosen pairs to the calibration's. NULL chooses all. */
WeftStatus pairs_add(Calibration *calib, const bool *choice);

/* Adds the pairs that may overlap by the solution. */
WeftStatus pairs_add_predicted(Calibration *calib, const Solution *solution);

/* Removes the pairs of a large set that have no candidates. */
void pairs_drop_empty(Calibration *calib);

#endif
