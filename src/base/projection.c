#include "base/projection.h"

#define THOBY_SCALE 1.47
#define THOBY_RATE 0.713

double projection_radius(Projection projection, double angle) {
    switch (projection) {
    case PROJECTION_RECTILINEAR:
        return exact_tan(angle);
    case PROJECTION_ORTHOGRAPHIC:
        return exact_sin(angle);
    case PROJECTION_STEREOGRAPHIC:
        return 2 * exact_tan(angle / 2);
    case PROJECTION_EQUISOLID:
        return 2 * exact_sin(angle / 2);
    case PROJECTION_THOBY:
        return THOBY_SCALE * exact_sin(THOBY_RATE * angle);
    default:
        return angle;
    }
}

double projection_angle(Projection projection, double radius) {
    switch (projection) {
    case PROJECTION_RECTILINEAR:
        return exact_atan(radius);
    case PROJECTION_ORTHOGRAPHIC:
        return radius <= 1 ? exact_asin(radius) : -1;
    case PROJECTION_STEREOGRAPHIC:
        return 2 * exact_atan(radius / 2);
    case PROJECTION_EQUISOLID:
        return radius <= 2 ? 2 * exact_asin(radius / 2) : -1;
    case PROJECTION_THOBY:
        return radius <= THOBY_SCALE ? exact_asin(radius / THOBY_SCALE) / THOBY_RATE : -1;
    default:
        return radius <= EXACT_PI ? radius : -1;
    }
}

/* Returns the factor that maps a ray's x and y to the plane. It is positive and finite only within
 * the projection's range. */
static double radial_scale(Projection projection, const double ray[3]) {
    const double lateral_squared = ray[0] * ray[0] + ray[1] * ray[1], z = ray[2];
    if (projection == PROJECTION_RECTILINEAR)
        return 1 / z;
    if (projection == PROJECTION_EQUIDISTANT || projection == PROJECTION_THOBY) {
        const double lateral = sqrt(lateral_squared), angle = exact_atan2(lateral, z);
        if (lateral == 0)
            return 1 / z;
        if (projection == PROJECTION_EQUIDISTANT)
            return angle / lateral;
        /* Beyond this angle Thoby's projection folds back, and would paint a ghost image. */
        return THOBY_RATE * angle <= EXACT_PI / 2 ? projection_radius(projection, angle) / lateral
                                                  : 0;
    }
    const double length = sqrt(lateral_squared + z * z);
    if (projection == PROJECTION_ORTHOGRAPHIC)
        return z > 0 ? 1 / length : 0;
    /* The second form avoids cancellation. */
    const double sum = z >= 0 ? length + z : lateral_squared / (length - z);
    return projection == PROJECTION_STEREOGRAPHIC ? 2 / sum : sqrt(2 / (length * sum));
}

bool projection_forward(Projection projection, const double ray[3], double point[2]) {
    if (projection_is_radial(projection)) {
        const double scale = radial_scale(projection, ray);
        point[0] = ray[0] * scale;
        point[1] = ray[1] * scale;
        return scale > 0 && scale < INFINITY;
    }
    const double horizontal = sqrt(ray[0] * ray[0] + ray[2] * ray[2]);
    point[0] = exact_atan2(ray[0], ray[2]);
    if (projection == PROJECTION_EQUIANGULAR) {
        point[1] = exact_atan2(ray[1], ray[2]);
        return ray[2] > 0;
    }
    if (projection == PROJECTION_EQUIRECT) {
        point[1] = exact_atan2(ray[1], horizontal);
        return horizontal > 0 || fabs(ray[1]) > 0;
    }
    const double slope = ray[1] / horizontal;
    point[1] = projection == PROJECTION_CYLINDRICAL
                   ? slope
                   : copysign(exact_log(fabs(slope) + sqrt(slope * slope + 1)), slope);
    return isfinite(point[1]);
}

static bool unproject_by_longitude(Projection projection, double x, double y, double ray[3]) {
    const SinCos longitude = exact_sincos(x);
    SinCos latitude;
    if (projection == PROJECTION_EQUIRECT) {
        latitude = exact_sincos(y);
    } else {
        const double slope = projection == PROJECTION_CYLINDRICAL ? y : exact_sinh(y);
        latitude.cos = 1 / sqrt(1 + slope * slope);
        latitude.sin = latitude.cos == 0 ? copysign(1, y) : slope * latitude.cos;
    }
    vector_set(ray, latitude.cos * longitude.sin, latitude.sin, latitude.cos * longitude.cos);
    return !isnan(ray[0]);
}

static bool unproject_equiangular(double x, double y, double ray[3]) {
    const SinCos across = exact_sincos(x), down = exact_sincos(y);
    vector_set(ray, across.sin * down.cos, down.sin * across.cos, across.cos * down.cos);
    return fabs(x) < EXACT_PI / 2 && fabs(y) < EXACT_PI / 2 && vector_normalize(ray);
}

bool projection_inverse(Projection projection, double x, double y, double ray[3]) {
    if (projection == PROJECTION_EQUIANGULAR)
        return unproject_equiangular(x, y, ray);
    if (!projection_is_radial(projection))
        return unproject_by_longitude(projection, x, y, ray);
    const double radius_squared = x * x + y * y;
    double scale, z;
    if (projection == PROJECTION_RECTILINEAR) {
        scale = z = 1 / sqrt(1 + radius_squared);
    } else if (projection == PROJECTION_STEREOGRAPHIC) {
        scale = 4 / (4 + radius_squared);
        z = 2 * scale - 1;
    } else {
        const double radius = sqrt(radius_squared), angle = projection_angle(projection, radius);
        if (angle < 0)
            return false;
        const SinCos of = exact_sincos(angle);
        scale = radius > 0 ? of.sin / radius : 0;
        z = of.cos;
    }
    vector_set(ray, x * scale, y * scale, z);
    return isfinite(radius_squared);
}

double projection_max_angle(Projection projection) {
    if (projection == PROJECTION_RECTILINEAR || projection == PROJECTION_ORTHOGRAPHIC)
        return EXACT_PI / 2;
    return projection == PROJECTION_THOBY ? EXACT_PI / 2 / THOBY_RATE : EXACT_PI;
}
