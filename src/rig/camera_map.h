/* A camera map converts between rays and positions in frames of one size. Positions and lengths are
 * in those frames' pixels, and rays are in the rig's space. A map holds no pointers, and any number
 * of threads may read it. */
#ifndef WEFT_RIG_CAMERA_MAP_H
#define WEFT_RIG_CAMERA_MAP_H

#include <weft/rig.h>

#include "base/optics.h"

/* A position is inside the crop if it lies in the box and, if there is an ellipse, strictly within
 * that too. */
typedef struct CameraCrop {
    double left, top, right, bottom; /* The box reaches less than half a pixel beyond the frame. */
    bool is_ellipse;
    bool lacks_circle; /* The lens is circular but has no crop, so its corners are probably dark. */
    double centre[2], radius[2];
} CameraCrop;

/* The limits of WeftCamera.shading. */
#define LEAST_SHADING_LOSS (-1.0)
#define MOST_SHADING_LOSS 0.95

/* The output's light is the camera's times gain / (v[0] + v[1] q + v[2] q^2 + v[3] q^3), where q is
 * the sum over both axes of ((position - centre) / radius)^2. */
typedef struct CameraPhotometry {
    double gain[3]; /* For red, green and blue. */
    double vignetting[4];
    double centre[2], radius[2];
    double shading[3][WEFT_SHADING_STEPS + 1]; /* as in WeftCamera */
    bool linear, output_linear; /* If false, the values are encoded with the sRGB curve. */
} CameraPhotometry;

typedef struct CameraMap {
    int width, height;
    double pixels_per_radian; /* It is measured on the optical axis, along a row. */
    /* Over the ground, that figure is a typical one. Below the lens it is this many times higher.
     */
    double most_magnification;
    bool wraps;    /* The frame's right edge continues at its left edge. */
    bool disabled; /* A disabled camera maps no ray to a position. */
    /* Everything that the camera sees lies within `cone_angle` radians of its axis. The angle is pi
     * if there is no such bound. */
    double axis[3], cone_angle;
    CameraCrop crop;
    CameraPhotometry photometry;

    Matrix3 from_rig;
    /* A ray stands for its point on a plane if the camera is translated, or on a sphere if it is
     * displaced. That surface is 1 away from where rays start, and the lens is at `origin`. */
    bool translated, displaced;
    double plane_normal[3], origin[3];
    double position[3]; /* in metres */
    Optics optics;
    double crop_radius; /* The crop lies within this distance on the projection's plane. */
} CameraMap;

/* Fails, with a message for users, if frames of this size do not have the camera's aspect ratio. */
WeftStatus camera_map_init(CameraMap *map, const WeftRig *rig, int index, int width, int height,
                           WeftError *error);

/* Makes the map for frames of the camera's own size, and for an output whose exposure is 0. */
void camera_map_init_native(CameraMap *map, const WeftCamera *camera, double distance);

/* Makes rays start `height` metres over the ground, above the rig's origin, and stand for the
 * points where they meet it. Fails if camera `index` is not above the ground. */
WeftStatus camera_map_lay_on_ground(CameraMap *map, double ground, double height, int index,
                                    WeftError *error);

/* These return false only outside the range where the lens model is valid; a position may lie far
 * outside the frame. The ray must have length 1. */
bool camera_map_position(const CameraMap *map, const double ray[3], double position[2]);
bool camera_map_ray(const CameraMap *map, double x, double y, double ray[3]);

/* Returns the fraction of a colour's coded value that the saved shading leaves, at a squared radius
 * from 0 to 1. */
double camera_map_shading(const CameraMap *map, int color, double radius);

/* Whether the project gives Hugin's vignetting polynomial. */
static inline bool camera_map_has_vignetting(const CameraMap *map) {
    const double *terms = map->photometry.vignetting;
    return terms[1] != 0 || terms[2] != 0 || terms[3] != 0;
}

static inline bool camera_map_inside(const CameraMap *map, double x, double y) {
    const CameraCrop *crop = &map->crop;
    if (!(x >= crop->left && x <= crop->right && y >= crop->top && y <= crop->bottom))
        return false;
    if (!crop->is_ellipse)
        return true;
    const double u = (x - crop->centre[0]) * crop->radius[1];
    const double v = (y - crop->centre[1]) * crop->radius[0];
    const double rim = crop->radius[0] * crop->radius[1];
    return u * u + v * v < rim * rim;
}

#endif
