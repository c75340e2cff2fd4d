/* The part of Hugin's lens model that calibration solves, with its derivatives. */
#ifndef WEFT_CALIB_LENS_H
#define WEFT_CALIB_LENS_H

#include <stdbool.h>

enum { LOG_FOCAL, DISTORTION_A, DISTORTION_B, DISTORTION_C, CENTRE_X, CENTRE_Y, LENS_VALUES };

typedef struct Lens {
    bool fisheye; /* equidistant; otherwise rectilinear */
    double unit;  /* the radius that distortion leaves in place */
    double focal; /* pixels a radian; lens_set keeps it in step with its logarithm */
    double values[LENS_VALUES];
} Lens;

/* How a position moves with the ray, and with the lens's values. */
typedef struct LensSlopes {
    double ray[2][3], values[2][LENS_VALUES];
} LensSlopes;

void lens_set(Lens *lens, int which, double value);

/* Rays have length 1. False where the lens has no answer. `slopes` may be NULL. */
bool lens_project(const Lens *lens, const double ray[3], double position[2], LensSlopes *slopes);
bool lens_unproject(const Lens *lens, const double position[2], double ray[3]);

/* The angle from the axis of what lands this far from the centre; negative if nothing does. */
double lens_angle(const Lens *lens, double radius);

#endif
