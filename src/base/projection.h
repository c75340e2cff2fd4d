/* The projections that lenses and views share. They map between rays and a plane at a focal length
 * of 1. */
#ifndef WEFT_BASE_PROJECTION_H
#define WEFT_BASE_PROJECTION_H

#include <stdbool.h>

#include "base/vector.h"

typedef enum Projection {
    PROJECTION_RECTILINEAR,
    PROJECTION_EQUIDISTANT,
    PROJECTION_ORTHOGRAPHIC,
    PROJECTION_STEREOGRAPHIC,
    PROJECTION_EQUISOLID,
    PROJECTION_THOBY,
    /* In the remaining projections, x is the longitude. */
    PROJECTION_CYLINDRICAL,
    PROJECTION_EQUIRECT,
    PROJECTION_MERCATOR,
    PROJECTION_EQUIANGULAR, /* y is the same angle as x, about the other axis. */
} Projection;

static inline bool projection_is_radial(Projection projection) {
    return projection < PROJECTION_CYLINDRICAL;
}

/* The first returns the radius at which a ray `angle` radians to the right of the axis is imaged.
 * The second is its inverse, and is negative if no ray is imaged there. */
double projection_radius(Projection projection, double angle);
double projection_angle(Projection projection, double radius);

/* The largest angle from the centre that a radial projection can show. */
double projection_max_angle(Projection projection);

/* Projects a ray of any length. Both calls return false outside the projection's range. */
bool projection_forward(Projection projection, const double ray[3], double point[2]);
/* Unprojects a point to a unit ray. */
bool projection_inverse(Projection projection, double x, double y, double ray[3]);

#endif
