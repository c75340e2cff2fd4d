/* A camera, prepared for frames of one size. Positions and lengths are in those frames' pixels, and
 * rays are in the rig's space. A map is a plain value that any number of threads may read. */
#ifndef WEFT_RIG_CAMERA_MAP_H
#define WEFT_RIG_CAMERA_MAP_H

#include <weft/rig.h>

#include "rig/projection.h"

/* A position is inside if it lies in the box and, given an ellipse, strictly within that too. */
typedef struct CameraCrop {
    double left, top, right, bottom; /* never half a pixel beyond the frame's edges */
    bool is_ellipse;
    bool lacks_circle; /* a circular picture with no crop, whose corners are likely dark */
    double centre[2], radius[2];
} CameraCrop;

/* The output's light is the camera's times gain / (v[0] + v[1] q + v[2] q^2 + v[3] q^3), where q is
 * the sum over both axes of ((position - centre) / radius)^2. */
typedef struct CameraPhotometry {
    double gain[3]; /* red, green, blue */
    double vignetting[4];
    double centre[2], radius[2];
    bool linear, output_linear; /* otherwise the sRGB curve lies between light and values */
} CameraPhotometry;

typedef struct CameraMap {
    int width, height;
    double pixels_per_radian; /* on the axis, along a row */
    bool wraps;               /* the frame's left and right edges join */
    bool disabled;            /* then no ray has a position */
    /* All that it sees lies within this many radians of the axis; pi if there is no such bound. */
    double axis[3], cone_angle;
    CameraCrop crop;
    CameraPhotometry photometry;

    Projection projection;
    Matrix3 from_rig;
    bool translated;
    double plane_normal[3], origin[3];
    double distortion[4];  /* by falling powers of the distance from the centre of the projection's
                              plane */
    double max_radius;     /* there, where the distortion turns back */
    double crop_radius;    /* The crop lies within this distance on the projection's plane. */
    double to_frame[2][3]; /* from the distorted plane */
} CameraMap;

/* Fails, with a message for users, if frames of this size do not have the camera's shape. */
WeftStatus camera_map_init(CameraMap *map, const WeftRig *rig, int index, int width, int height,
                           WeftError *error);

/* For frames of the camera's own size, and an output whose exposure is 0. */
void camera_map_init_plain(CameraMap *map, const WeftCamera *camera);

/* False only where the lens has no answer: the position may lie far outside the frame. The ray must
 * have length 1 or near it. */
bool camera_map_position(const CameraMap *map, const double ray[3], double position[2]);
bool camera_map_ray(const CameraMap *map, double x, double y, double ray[3]);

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
