/* Finds the rim of a circular fisheye's picture, where it meets the dark surround. */
#ifndef WEFT_CALIB_CIRCLE_H
#define WEFT_CALIB_CIRCLE_H

#include <weft/view.h>

#include "calib/gray.h"

typedef struct Ellipse {
    double centre[2], radius[2];
} Ellipse;

/* Looks in one part of the picture, whose edges may cut the rim. The two radii differ only if a
 * circle does not fit. */
bool circle_find(const Gray *gray, WeftRect part, Ellipse *ellipse);

/* Moves an ellipse of about the right size to where it fits best, and returns how well that is. */
double circle_place(const Gray *gray, WeftRect part, Ellipse *ellipse);

/* If the corners are grey or white, replaces each pixel with how far it is from them. */
void circle_darken_surround(const Gray *gray);

#endif
