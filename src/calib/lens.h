/* A lens's optics, with the parameters that calibration solves and their derivatives. */
#ifndef WEFT_CALIB_LENS_H
#define WEFT_CALIB_LENS_H

#include "base/optics.h"

/* For a guessed lens these are Hugin's numbers. For a known lens they are changes, which start at
 * 0: B and C then change its lowest two radial terms. */
enum { LOG_FOCAL, DISTORTION_A, DISTORTION_B, DISTORTION_C, CENTRE_X, CENTRE_Y, LENS_VALUES };

typedef struct Lens {
    /* A guessed lens is equidistant if this is set, and otherwise rectilinear. A known lens has it
     * unless it is a pinhole. */
    bool fisheye;
    double unit; /* The radius that Hugin's distortion leaves unchanged. */
    double values[LENS_VALUES];
    const WeftCamera *known; /* NULL for a guessed lens. */
    /* How much of a known model's radial terms a unit of B, and of C, stands for. */
    double term_steps[2];
    /* These follow from the fields above. */
    double focal; /* In pixels per radian. */
    Optics optics;
} Lens;

/* The derivatives of a position by the ray, and by the lens's parameters. */
typedef struct LensJacobian {
    double ray[2][3], values[2][LENS_VALUES];
} LensJacobian;

/* The lens keeps the pointer. `reach` is how far its picture goes from the centre, in pixels. */
Lens lens_of_known(const WeftCamera *known, double reach);

/* Call this after changing `values`. lens_set changes one, and does so. */
void lens_update(Lens *lens);
void lens_set(Lens *lens, int which, double value);

/* Returns a known lens's camera, with the changes applied. */
WeftCamera lens_camera(const Lens *lens);
bool lens_is_changed(const Lens *lens);

/* Rays have length 1. Both calls return false outside the range where the lens model is valid.
 * `jacobian` may be NULL. */
bool lens_project(const Lens *lens, const double ray[3], double position[2],
                  LensJacobian *jacobian);
bool lens_unproject(const Lens *lens, const double position[2], double ray[3]);

/* Returns the angle from the axis of a ray that is imaged at this radius, or a negative number if
 * there is none. lens_reach then returns the angle at which the lens ends. */
double lens_angle(const Lens *lens, double radius);
double lens_reach(const Lens *lens, double radius);

#endif
