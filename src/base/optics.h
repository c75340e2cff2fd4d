/* A lens of any model: it maps rays in the camera's own space to positions, and back. A ray is
 * projected onto a plane at a focal length of 1, distorted there, and then mapped to the frame. */
#ifndef WEFT_BASE_OPTICS_H
#define WEFT_BASE_OPTICS_H

#include "base/lens_models.h"

/* This radius on the plane is far beyond any picture, yet its fourth power does not overflow. */
#define FAR_RADIUS 1e12

typedef struct Optics {
    WeftLensModel model;
    Projection projection;
    double xi; /* With this, the rectilinear projection is the unified one. */
    double terms[WEFT_MAX_LENS_TERMS];
    bool has_tangential;
    double tangential[2][TANGENTIAL_TERMS];
    double max_radius;     /* The lens ends at this radius on the plane. */
    double to_frame[2][3]; /* The affine map from the distorted plane to the frame. */
} Optics;

/* The intrinsics must name a model other than Hugin's. */
void optics_of_intrinsics(Optics *optics, const WeftIntrinsics *intrinsics);

/* `terms` are those of the factor, a cubic in the radius on the plane, with the highest power
 * first. The caller sets `to_frame`. */
void optics_of_hugin(Optics *optics, Projection projection, const double terms[4]);

/* Makes a lens of Hugin's that is centred on the frame's origin. Its terms a, b and c leave the
 * radius `unit` unchanged. That and `focal` are in pixels. */
void optics_of_abc(Optics *optics, Projection projection, double focal, double unit,
                   const double abc[3]);

/* Makes the lens of a valid camera, of any model, in that camera's own pixels. */
void optics_of_camera(Optics *optics, const WeftCamera *camera);

/* Does the first step of optics_project, which comes before any distortion. */
bool optics_to_plane(const Optics *optics, const double ray[3], double point[2]);

/* Both return false outside the lens's range. The ray that is projected may have any length. */
bool optics_project(const Optics *optics, const double ray[3], double position[2]);
bool optics_unproject(const Optics *optics, double x, double y, double ray[3]);

/* These convert between an angle from the axis and a radius on the plane, as projection_radius and
 * projection_angle do. */
double optics_plane_radius(const Optics *optics, double angle);
double optics_plane_angle(const Optics *optics, double radius);

/* The distorted radius over the radius on the plane, and its derivative by that radius. */
static inline double optics_factor(const Optics *optics, double radius) {
    return lens_model(optics->model)->factor(optics->terms, radius);
}
double optics_slope(const Optics *optics, double radius);

/* Undoes `to_frame`, and returns the point's radius. */
double optics_distorted_point(const Optics *optics, double x, double y, double point[2]);

/* Returns a radius on the plane beyond which all points are distorted past `distorted`, or -1 if
 * the lens ends before that. */
double optics_undistort(const Optics *optics, double distorted);

/* The cosine of the angle at which the unified projection ends. */
static inline double unified_least_cosine(double xi) {
    return xi > 1 ? -1 / xi : -xi;
}

#endif
