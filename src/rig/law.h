/* The projections that lenses and panoramas share, between rays and a plane at focal length 1. */
#ifndef WEFT_RIG_LAW_H
#define WEFT_RIG_LAW_H

#include <stdbool.h>

#include "base/vector.h"

typedef enum Law {
    LAW_RECTILINEAR,
    LAW_EQUIDISTANT,
    LAW_ORTHOGRAPHIC,
    LAW_STEREOGRAPHIC,
    LAW_EQUISOLID,
    LAW_THOBY,
    /* In the rest, x is the longitude. */
    LAW_CYLINDRICAL,
    LAW_EQUIRECT,
    LAW_MERCATOR,
} Law;

static inline bool law_is_radial(Law law) {
    return law < LAW_CYLINDRICAL;
}

/* How far from the centre a ray lands that is `angle` radians to the right, and the inverse, which
 * is negative if no ray lands there. */
double law_radius(Law law, double angle);
double law_angle(Law law, double radius);

/* The ray may have any length. */
bool law_project(Law law, const double ray[3], double point[2]);
/* Gives a unit ray. */
bool law_unproject(Law law, double x, double y, double ray[3]);

#endif
