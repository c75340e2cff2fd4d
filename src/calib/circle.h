/* Finds the rim of a circular fisheye's picture, where it meets the dark surround. */
#ifndef WEFT_CALIB_CIRCLE_H
#define WEFT_CALIB_CIRCLE_H

#include <weft/view.h>

#include "calib/gray.h"

/* A rim is found if this fraction of it can be seen. */
#define LEAST_RIM 0.4

typedef struct Ellipse {
    double centre[2], radius[2];
} Ellipse;

/* Returns the whole frame, or one half of it along its longer side. */
WeftRect circle_part(int width, int height, int part, int parts);

/* Looks for the rim in one part of the picture, whose edges may cut it off. The two radii differ
 * only if a circle does not fit. */
bool circle_find(const Gray *gray, WeftRect part, Ellipse *ellipse);

/* Does the same in a small part of the time, but may take a glow round the rim for the rim. Returns
 * the fraction of the rim that it saw. */
double circle_find_roughly(const Gray *gray, WeftRect part, Ellipse *ellipse);

/* Looks for the rim of a known lens, which lies about `centre` and is `aspect` times as wide as it
 * is high. Only the picture's corners need lie outside it. */
bool circle_find_about(const Gray *gray, const double centre[2], double aspect, Ellipse *ellipse);

/* Moves an ellipse of about the right size to where it fits best, and returns the contrast across
 * its edge. */
double circle_place(const Gray *gray, WeftRect part, Ellipse *ellipse);

/* Returns the grey level of the picture's corners, where a circle's surround would be. */
double circle_surround_level(const Gray *gray);

/* If the picture's corners are grey or white, replaces each pixel by its absolute difference from
 * them, which makes the surround dark. */
void circle_darken_surround(const Gray *gray);

#endif
