/* The pixels of an equirectangular view, in that view's own axes. */
#ifndef WEFT_MOTION_GRID_H
#define WEFT_MOTION_GRID_H

#include "base/vector.h"

typedef struct Grid {
    int width, height;
    double pixel; /* in radians */
    bool wraps;
} Grid;

static inline void grid_ray(const Grid *grid, double x, double y, double ray[3]) {
    const SinCos longitude = exact_sincos((x - (grid->width - 1) / 2.0) * grid->pixel);
    const SinCos latitude = exact_sincos((y - (grid->height - 1) / 2.0) * grid->pixel);
    vector_set(ray, longitude.sin * latitude.cos, latitude.sin, longitude.cos * latitude.cos);
}

/* The position may lie outside the picture. */
static inline void grid_position(const Grid *grid, const double ray[3], double position[2]) {
    const double level = sqrt(ray[0] * ray[0] + ray[2] * ray[2]);
    position[0] = exact_atan2(ray[0], ray[2]) / grid->pixel + (grid->width - 1) / 2.0;
    position[1] = exact_atan2(ray[1], level) / grid->pixel + (grid->height - 1) / 2.0;
}

/* Gives the unit vectors along the row and down the column at a ray that is not a pole, and returns
 * the cosine of its latitude. */
static inline double grid_axes(const double ray[3], double axes[2][3]) {
    const double level = sqrt(ray[0] * ray[0] + ray[2] * ray[2]);
    vector_set(axes[0], ray[2] / level, 0, -ray[0] / level);
    vector_cross(ray, axes[0], axes[1]);
    return level;
}

/* Returns the squared distance between two rays. */
static inline double rays_apart(const double a[3], const double b[3]) {
    const double step[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return vector_dot(step, step);
}

/* Returns about how many pixels lie between two rays that are close together. */
static inline double grid_distance(const Grid *grid, const double a[3], const double b[3]) {
    return sqrt(rays_apart(a, b)) / grid->pixel;
}

#endif
