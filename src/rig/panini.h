/* The general Panini projection of Sharpless, Postle and German, at a focal length of 1. It is a
 * rectilinear view of the cylinder from `compression` radii behind its axis. */
#ifndef WEFT_RIG_PANINI_H
#define WEFT_RIG_PANINI_H

#include <stdbool.h>

#define MOST_PANINI_COMPRESSION 15000

/* Both return false outside the projection's range. The first takes a ray of any length. */
bool panini_forward(double compression, const double ray[3], double point[2]);
bool panini_inverse(double compression, double x, double y, double ray[3]);

/* The widest field of view, in degrees. It is the same as Hugin's. */
double panini_max_hfov(double compression);

/* These convert to and from `Cmpr`, which Hugin's slider and projects give from 0 to 150. */
double panini_from_hugin(double slider);
double panini_to_hugin(double compression);

#endif
