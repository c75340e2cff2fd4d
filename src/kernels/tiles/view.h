/* From a tile's pixels to rays of the rig, and from rays to the grid. Points go through each stage
 * in batches, so that the CPU runs vector code. */
#ifndef WEFT_KERNELS_TILES_VIEW_H
#define WEFT_KERNELS_TILES_VIEW_H

#include "kernels/tiles/args.h"
#include "kernels/tiles/real.h"

enum { POINT_BATCH = 32 };

/* An invalid point is one that a projection has no answer for. It still has finite coordinates,
 * which continue those of the valid points beside it where that is possible. */
typedef struct Points {
    float x[POINT_BATCH], y[POINT_BATCH], z[POINT_BATCH];
    i32 valid[POINT_BATCH];
} Points;

#define EACH_POINT for (i32 at = 0; at < count; at++)
#define THOBY_RADIUS 1.47f
#define THOBY_INVERSE_RATE 1.40252454f

/* The radius of the disc that a projection fills on its plane. */
INLINE float disc_radius(i32 projection) {
    return projection == VIEW_EQUIDISTANT    ? REAL_PI
           : projection == VIEW_ORTHOGRAPHIC ? 1.0f
           : projection == VIEW_EQUISOLID    ? 2.0f
           : projection == VIEW_THOBY        ? THOBY_RADIUS
                                             : 1e18f;
}

INLINE void set_point(Points *points, i32 at, float x, float y, float z) {
    points->x[at] = x;
    points->y[at] = y;
    points->z[at] = z;
}

INLINE void set_unit_ray(Points *points, i32 at, float x, float y, float z) {
    const float scale = real_inverse_sqrt(x * x + y * y + z * z);
    set_point(points, at, x * scale, y * scale, z * scale);
}

/* tan(latitude / 2) is tanh(y / 2). A Pade approximant gives tanh(y / 32) as a fraction, whose
 * argument is then doubled four times. */
INLINE RealSinCos mercator_latitude(float y) {
    const float a = real_limit_size(y, 16) * 0.03125f, q = a * a;
    float above = a * (1 + q * 9.52380952e-2f);
    float below = 1 + q * (0.428571429f + q * 9.52380952e-3f);
    for (i32 step = 0; step < 4; step++) {
        const float product = above * below;
        below = below * below + above * above;
        above = 2 * product;
    }
    const float scale = real_inverse(below * below + above * above);
    const RealSinCos latitude = {2 * above * below * scale,
                                 (below - above) * (below + above) * scale};
    return latitude;
}

INLINE void unproject_by_longitude(i32 projection, i32 count, Points *restrict points) {
    if (projection == VIEW_EQUIRECT) {
        EACH_POINT {
            const RealSinCos latitude = real_sincos(points->y[at]);
            points->y[at] = latitude.sine;
            points->z[at] = latitude.cosine;
        }
    } else if (projection == VIEW_MERCATOR) {
        EACH_POINT {
            const RealSinCos latitude = mercator_latitude(points->y[at]);
            points->y[at] = latitude.sine;
            points->z[at] = latitude.cosine;
        }
    } else {
        EACH_POINT {
            points->z[at] = real_inverse_sqrt(1 + points->y[at] * points->y[at]);
            points->y[at] *= points->z[at];
        }
    }
    EACH_POINT {
        const RealSinCos longitude = real_sincos(points->x[at]);
        points->x[at] = points->z[at] * longitude.sine;
        points->z[at] *= longitude.cosine;
    }
}

/* A point outside the disc takes the ray of the rim. */
INLINE void unproject_fisheye(i32 projection, i32 count, Points *restrict points) {
    const float disc = disc_radius(projection), inverse_disc = real_inverse(disc);
    EACH_POINT {
        const float squared = points->x[at] * points->x[at] + points->y[at] * points->y[at];
        const float inverse = real_inverse_sqrt(squared);
        points->valid[at] = squared <= disc * disc;
        set_point(points, at, points->x[at] * inverse, points->y[at] * inverse,
                  real_min(squared * inverse, disc));
    }
    /* In all but the equidistant projection, the radius is a sine of the angle times a rate. */
    const float inverse_rate = projection == VIEW_EQUISOLID ? 2.0f
                               : projection == VIEW_THOBY   ? THOBY_INVERSE_RATE
                                                            : 1.0f;
    if (projection != VIEW_EQUIDISTANT) {
        EACH_POINT {
            const float sine = points->z[at] * inverse_disc;
            points->z[at] = inverse_rate * real_atan2(sine, real_sqrt((1 - sine) * (1 + sine)));
        }
    }
    EACH_POINT {
        const RealSinCos angle = real_sincos(points->z[at]);
        set_point(points, at, points->x[at] * angle.sine, points->y[at] * angle.sine, angle.cosine);
    }
}

/* The line from `compression` behind the axis through the point meets the unit cylinder. */
INLINE void unproject_panini(float compression, i32 count, Points *restrict points) {
    const float scale = real_inverse(compression + 1);
    const float opening = (1 - compression) * (1 + compression);
    EACH_POINT {
        const float u = points->x[at] * scale, v = points->y[at] * scale;
        const float root = real_sqrt(1 + u * u * opening), depth = compression + root;
        set_unit_ray(points, at, u * depth, v * depth, root - compression * u * u);
    }
}

INLINE void rotate_points(GLOBAL const float *matrix, i32 count, Points *restrict points) {
    float m[9];
    UNROLL
    for (i32 entry = 0; entry < 9; entry++)
        m[entry] = matrix[entry];
    EACH_POINT {
        const float x = points->x[at], y = points->y[at], z = points->z[at];
        set_point(points, at, m[0] * x + m[1] * y + m[2] * z, m[3] * x + m[4] * y + m[5] * z,
                  m[6] * x + m[7] * y + m[8] * z);
    }
}

/* Turns points on a projection's plane into unit rays in the view's own axes. */
INLINE void unproject_view(i32 projection, float compression, i32 count, Points *restrict points) {
    if (projection <= VIEW_MERCATOR) {
        unproject_by_longitude(projection, count, points);
    } else if (projection == VIEW_RECTILINEAR) {
        EACH_POINT set_unit_ray(points, at, points->x[at], points->y[at], 1);
    } else if (projection == VIEW_EQUIANGULAR) {
        EACH_POINT {
            const RealSinCos aside = real_sincos(points->x[at]), down = real_sincos(points->y[at]);
            set_unit_ray(points, at, aside.sine * down.cosine, down.sine * aside.cosine,
                         aside.cosine * down.cosine);
        }
    } else if (projection == VIEW_PANINI) {
        unproject_panini(compression, count, points);
    } else if (projection == VIEW_STEREOGRAPHIC) {
        EACH_POINT {
            const float x = points->x[at], y = points->y[at];
            const float scale = 4 * real_inverse(4 + x * x + y * y);
            set_point(points, at, x * scale, y * scale, 2 * scale - 1);
        }
    } else {
        unproject_fisheye(projection, count, points);
    }
}

/* Turns pixels into unit rays of the rig, in place. */
NOINLINE void pixels_to_rays(GLOBAL const ViewGeometry *view, i32 count, Points *restrict points) {
    const i32 projection = view->projection;
    EACH_POINT {
        set_point(points, at, (points->x[at] + view->origin[0]) * view->scale[0],
                  (points->y[at] + view->origin[1]) * view->scale[1], 0);
        points->valid[at] = 1;
    }
    if (projection == VIEW_PLANE)
        return;
    unproject_view(projection, view->compression, count, points);
    rotate_points(view->to_rig[0], count, points);
}

/* Turns rays into longitudes, and latitudes that count downwards, in place. */
INLINE void rays_to_angles(i32 count, Points *restrict points) {
    EACH_POINT {
        const float x = points->x[at], z = points->z[at];
        points->x[at] = real_atan2(x, z);
        points->y[at] = real_atan2(points->y[at], real_sqrt(x * x + z * z));
    }
}

/* Turns rays into grid coordinates in place. x is within half a turn of the grid's middle. */
NOINLINE void rays_to_grid(const GridGeometry grid, i32 count, Points *restrict points) {
    const float middle = 0.5f * (float)grid.level.width;
    const float inverse_period = grid.period > 0 ? real_inverse(grid.period) : 0;
    if (grid.on_sphere)
        rays_to_angles(count, points);
    EACH_POINT {
        points->x[at] = real_wrap((points->x[at] - grid.origin[0]) * grid.scale[0], middle,
                                  grid.period, inverse_period);
        points->y[at] = (points->y[at] - grid.origin[1]) * grid.scale[1];
    }
}

/* Grid coordinates with GRID_POINT_BITS of fraction, counted from the middle of cell (-1, -1). */
typedef struct GridPoint {
    i32 x, y;
} GridPoint;

/* On a grid that wraps, x may lie up to one turn outside. Other points are moved to the edge. */
INLINE GridPoint grid_point(const Level level, float x, float y) {
    const i32 whole = 1 << GRID_POINT_BITS, turn = level.wraps ? level.width * whole : 0;
    const float width = (float)level.width, beyond = level.wraps ? width - 0.5f : 0;
    i32 fixed_x = real_round(real_clamp(x, -beyond, width + beyond) * (float)whole);
    fixed_x += fixed_x < 0 ? turn : 0;
    fixed_x -= fixed_x >= turn ? turn : 0;
    const i32 fixed_y = real_round(real_clamp(y, 0, (float)level.height) * (float)whole);
    const GridPoint point = {fixed_x + whole / 2, fixed_y + whole / 2};
    return point;
}

#endif
