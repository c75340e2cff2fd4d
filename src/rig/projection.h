/* The projections that lenses and panoramas share, between rays and a plane at focal length 1. */
#ifndef WEFT_RIG_PROJECTION_H
#define WEFT_RIG_PROJECTION_H

#include <stdbool.h>

#include "base/vector.h"

typedef enum Projection {
    PROJECTION_RECTILINEAR,
    PROJECTION_EQUIDISTANT,
    PROJECTION_ORTHOGRAPHIC,
    PROJECTION_STEREOGRAPHIC,
    PROJECTION_EQUISOLID,
    PROJECTION_THOBY,
    /* In the rest, x is the longitude. */
    PROJECTION_CYLINDRICAL,
    PROJECTION_EQUIRECT,
    PROJECTION_MERCATOR,
} Projection;

static inline bool projection_is_radial(Projection projection) {
    return projection < PROJECTION_CYLINDRICAL;
}

/* How far from the centre a ray lands that is `angle` radians to the right, and the inverse, which
 * is negative if no ray lands there. */
double projection_radius(Projection projection, double angle);
double projection_angle(Projection projection, double radius);

/* The largest angle from the centre that a radial projection can show. */
double projection_max_angle(Projection projection);

/* The ray may have any length. */
bool projection_forward(Projection projection, const double ray[3], double point[2]);
/* Gives a unit ray. */
bool projection_inverse(Projection projection, double x, double y, double ray[3]);

#endif
