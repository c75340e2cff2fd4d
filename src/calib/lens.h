/* The part of Hugin's lens model that calibration solves, with its derivatives. */
#ifndef WEFT_CALIB_LENS_H
#define WEFT_CALIB_LENS_H

#include <stdbool.h>

enum { LOG_FOCAL, DISTORTION_A, DISTORTION_B, DISTORTION_C, CENTRE_X, CENTRE_Y, LENS_VALUES };

typedef struct Lens {
    bool fisheye; /* The projection is equidistant if this is set, and otherwise rectilinear. */
    double unit;  /* The radius that distortion leaves unchanged. */
    double focal; /* In pixels per radian. lens_set derives it from LOG_FOCAL. */
    double values[LENS_VALUES];
} Lens;

/* The derivatives of a position by the ray, and by the lens's parameters. */
typedef struct LensJacobian {
    double ray[2][3], values[2][LENS_VALUES];
} LensJacobian;

void lens_set(Lens *lens, int which, double value);

/* Rays have length 1. Both calls return false outside the range where the lens model is valid.
 * `jacobian` may be NULL. */
bool lens_project(const Lens *lens, const double ray[3], double position[2],
                  LensJacobian *jacobian);
bool lens_unproject(const Lens *lens, const double position[2], double ray[3]);

/* Returns the angle from the axis of a ray that is imaged at this radius, or a negative number if
 * there is none. */
double lens_angle(const Lens *lens, double radius);

#endif
