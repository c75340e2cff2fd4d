/* From rays to positions in a camera's frames, and which positions hold picture. The host calls
 * these too, so that the rig model and the renderer agree on what each camera sees. */
#ifndef WEFT_KERNELS_TILES_LENS_H
#define WEFT_KERNELS_TILES_LENS_H

#include "kernels/tiles/view.h"

/* This is far outside any frame, and still small enough to square. */
#define FAR_POSITION 1e7f

/* Projects rays in the camera's own space onto the plane at focal length 1. */
INLINE void project_rays(GLOBAL const Lens *restrict lens, i32 count, Points *restrict points) {
    const i32 projection = lens->projection;
    if (projection == LENS_PERSPECTIVE) {
        EACH_POINT {
            const float scale = real_inverse(real_at_least(points->z[at], 1e-6f));
            points->valid[at] &= points->z[at] > 1e-6f;
            points->x[at] *= scale;
            points->y[at] *= scale;
        }
    } else if (projection == LENS_UNIFIED) {
        EACH_POINT {
            const float x = points->x[at], y = points->y[at], z = points->z[at];
            const float length = real_sqrt(x * x + y * y + z * z);
            const float scale = real_inverse(real_at_least(z + lens->xi * length, 1e-6f));
            points->valid[at] &= z > lens->least_cosine * length;
            points->x[at] = x * scale;
            points->y[at] = y * scale;
        }
    } else if (projection == LENS_EQUIDISTANT) {
        EACH_POINT {
            /* The nudge sends the ray straight behind to the rim, and not to the centre. */
            const float x = points->x[at] + 1e-14f, y = points->y[at], squared = x * x + y * y;
            const float inverse = real_inverse_sqrt(squared);
            const float scale = real_atan2(squared * inverse, points->z[at]) * inverse;
            points->x[at] = x * scale;
            points->y[at] = y * scale;
        }
    } else if (projection == LENS_CYLINDRICAL) {
        EACH_POINT {
            const float x = points->x[at], z = points->z[at];
            points->x[at] = real_atan2(x, z);
            points->y[at] *= real_inverse_sqrt(real_at_least(x * x + z * z, 1e-12f));
        }
    } else if (projection == LENS_EQUIANGULAR) {
        EACH_POINT {
            const float z = real_at_least(points->z[at], 1e-6f);
            points->valid[at] &= points->z[at] > 1e-6f;
            points->x[at] = real_atan2(points->x[at], z);
            points->y[at] = real_atan2(points->y[at], z);
        }
    } else {
        rays_to_angles(count, points);
    }
}

/* Applies each point's radial factor, which is in z, and the tangential terms. */
INLINE void distort_tangentially(GLOBAL const Lens *restrict lens, i32 count,
                                 Points *restrict points) {
    GLOBAL const float *of_x = lens->tangential[0], *of_y = lens->tangential[1];
    EACH_POINT {
        /* The limit lies outside any picture, and keeps the powers finite. */
        const float x = real_limit_size(points->x[at], 1e3f);
        const float y = real_limit_size(points->y[at], 1e3f), q = x * x + y * y;
        const float along_x = of_x[0] + q * of_x[1], along_y = of_y[0] + q * of_y[1];
        const float factor = points->z[at] + 2 * (along_x * x + along_y * y);
        points->x[at] = x * factor + q * (along_x + of_x[2] + q * of_x[3]);
        points->y[at] = y * factor + q * (along_y + of_y[2] + q * of_y[3]);
    }
}

/* Past the table's end, which is outside the picture, the last factor holds. */
INLINE void distort_points(GLOBAL const Lens *restrict lens, i32 count, Points *restrict points) {
    EACH_POINT {
        const float radius =
            real_sqrt(points->x[at] * points->x[at] + points->y[at] * points->y[at]);
        points->valid[at] &= radius < lens->max_radius;
        points->z[at] = real_min(radius * lens->radial_scale, (float)RADIAL_STEPS - 0.001f);
    }
    GLOBAL const float *table = lens->radial[0];
    EACH_POINT {
        const i32 step = (i32)points->z[at];
        const float t = points->z[at] - (float)step;
        points->z[at] = table[4 * step] + t * (table[4 * step + 1] +
                                               t * (table[4 * step + 2] + t * table[4 * step + 3]));
    }
    if (lens->has_tangential) {
        distort_tangentially(lens, count, points);
        return;
    }
    EACH_POINT {
        points->x[at] *= points->z[at];
        points->y[at] *= points->z[at];
    }
}

/* Brings x to within half a period of the frame's middle, if the lens has a period. */
INLINE void wrap_positions(GLOBAL const Lens *restrict lens, i32 count, Points *restrict points) {
    const float middle = 0.5f * (float)(lens->width - 1), period = lens->period;
    if (period > 0) {
        const float inverse_period = real_inverse(period);
        EACH_POINT points->x[at] = real_wrap(points->x[at], middle, period, inverse_period);
    }
}

/* Turns rays of the rig into positions, in place. A position may lie far outside the frame. */
NOINLINE void rays_to_positions(GLOBAL const Lens *restrict lens, i32 count,
                                Points *restrict points) {
    if (lens->projection != LENS_PLANE) {
        EACH_POINT {
            const float facing = lens->front[0] * points->x[at] + lens->front[1] * points->y[at] +
                                 lens->front[2] * points->z[at];
            points->valid[at] &= facing >= 0;
        }
        rotate_points(lens->from_rig[0], count, points);
        if (lens->is_displaced) {
            GLOBAL const float *by = lens->displacement;
            EACH_POINT set_point(points, at, points->x[at] + by[0], points->y[at] + by[1],
                                 points->z[at] + by[2]);
        }
        project_rays(lens, count, points);
        distort_points(lens, count, points);
    }
    GLOBAL const float *m = lens->to_frame[0];
    EACH_POINT {
        const float x = m[0] * points->x[at] + m[1] * points->y[at] + m[2];
        const float y = m[3] * points->x[at] + m[4] * points->y[at] + m[5];
        points->x[at] = real_limit_size(x, FAR_POSITION);
        points->y[at] = real_limit_size(y, FAR_POSITION);
    }
    wrap_positions(lens, count, points);
}

/* A rectangle of positions, or an ellipse within one. */
typedef struct Region {
    float low[2], high[2];
    float centre[2], inverse_radius[2]; /* The inverse radii are 0 without an ellipse. */
} Region;

/* The positions that have no pixel outside the crop within `reach` along each axis. The frame's own
 * edges are no limit to that, since taps are clamped there. */
INLINE Region crop_region(GLOBAL const Lens *lens, float reach) {
    Region region;
    UNROLL
    for (i32 axis = 0; axis < 2; axis++) {
        const float low = lens->crop_low[axis], high = lens->crop_high[axis];
        const float size = (float)(axis ? lens->height : lens->width);
        const float inset = real_min(reach, 0.5f * (high - low)), radius = lens->crop_radius[axis];
        region.low[axis] = low > -0.5f ? low + inset : low;
        region.high[axis] = high < size - 0.5f ? high - inset : high;
        region.centre[axis] = lens->crop_centre[axis];
        region.inverse_radius[axis] =
            radius > 0 ? real_inverse(real_max(radius - 1.41421356f * reach, 0.5f)) : 0;
    }
    return region;
}

/* This is 1 on the region's ellipse, and 0 at its centre. */
INLINE float ellipse_radius_squared(const Region region, float x, float y) {
    const float u = (x - region.centre[0]) * region.inverse_radius[0];
    const float v = (y - region.centre[1]) * region.inverse_radius[1];
    return u * u + v * v;
}

INLINE i32 region_holds(const Region region, float x, float y) {
    return (x >= region.low[0]) & (x <= region.high[0]) & (y >= region.low[1]) &
           (y <= region.high[1]) & (ellipse_radius_squared(region, x, y) < 1);
}

INLINE bool region_holds_box(const Region region, const float low[2], const float high[2]) {
    return region_holds(region, low[0], low[1]) & region_holds(region, high[0], low[1]) &
           region_holds(region, low[0], high[1]) & region_holds(region, high[0], high[1]);
}

/* Moves positions into the region, so that nothing round a lens leaks into the picture. */
INLINE void pull_into_region(const Region region, i32 count, Points *restrict points) {
    EACH_POINT {
        const float x = points->x[at], y = points->y[at];
        const float squared = ellipse_radius_squared(region, x, y);
        const float excess = squared > 1 ? 1 - real_inverse_sqrt(squared) : 0;
        points->x[at] =
            real_clamp(x - (x - region.centre[0]) * excess, region.low[0], region.high[0]);
        points->y[at] =
            real_clamp(y - (y - region.centre[1]) * excess, region.low[1], region.high[1]);
    }
}

INLINE i32 nearest_pixel(float position, i32 size) {
    return (i32)real_clamp(position + 0.5f, 0, (float)(size - 1));
}

INLINE GLOBAL const u32 *mask_row(GLOBAL const Lens *lens, i32 row) {
    return (GLOBAL const u32 *)((GLOBAL const u8 *)lens + lens->mask_offset) +
           (i64)(row + lens->corner[1]) * lens->mask_words;
}

INLINE i32 mask_column(GLOBAL const Lens *lens, float x) {
    return nearest_pixel(x, lens->width) + lens->corner[0];
}

INLINE u32 is_masked(GLOBAL const Lens *lens, float x, float y) {
    const i32 column = mask_column(lens, x);
    return mask_row(lens, nearest_pixel(y, lens->height))[column >> 5] >> (column & 31) & 1;
}

/* Tests a position, and the corners of a square round it. */
INLINE u32 is_near_mask(GLOBAL const Lens *lens, float margin, float x, float y) {
    u32 masked = is_masked(lens, x, y);
    if (margin > 0)
        masked |= is_masked(lens, x - margin, y - margin) |
                  is_masked(lens, x + margin, y - margin) |
                  is_masked(lens, x - margin, y + margin) | is_masked(lens, x + margin, y + margin);
    return masked;
}

/* Leaves valid only the positions that the camera sees, for samples of this many pixels. */
NOINLINE void keep_seen(GLOBAL const Lens *restrict lens, float sample_size, i32 count,
                        Points *restrict points) {
    const Region crop = crop_region(lens, 0);
    const float margin = lens->mask_margin * sample_size;
    EACH_POINT points->valid[at] &= region_holds(crop, points->x[at], points->y[at]);
    for (i32 at = 0; lens->mask_offset && at < count; at++)
        points->valid[at] &= !is_near_mask(lens, margin, points->x[at], points->y[at]);
}

/* SEES_SOME may also stand for either of the others. */
enum { SEES_NONE, SEES_SOME, SEES_ALL };

INLINE i32 mask_visibility(GLOBAL const Lens *lens, float margin, const float low[2],
                           const float high[2]) {
    const i32 left = mask_column(lens, low[0] - margin);
    const i32 right = mask_column(lens, high[0] + margin);
    const i32 bottom = nearest_pixel(high[1] + margin, lens->height);
    u32 masked = 0, kept = 0;
    for (i32 y = nearest_pixel(low[1] - margin, lens->height); y <= bottom && !(masked && kept);
         y++)
        for (i32 word = left >> 5; word <= right >> 5; word++) {
            const u32 bits = mask_row(lens, y)[word];
            const u32 wanted =
                ~0u << imax(left - 32 * word, 0) & ~0u >> imax(32 * word + 31 - right, 0);
            masked |= bits & wanted;
            kept |= ~bits & wanted;
        }
    return !masked ? SEES_ALL : kept ? SEES_SOME : SEES_NONE;
}

/* How much of a rectangle of positions the camera sees. */
INLINE i32 box_visibility(GLOBAL const Lens *lens, float sample_size, const float low[2],
                          const float high[2]) {
    const Region crop = crop_region(lens, 0);
    const float middle = 0.5f * (float)(lens->width - 1), period = lens->period;
    if (high[1] < crop.low[1] || low[1] > crop.high[1])
        return SEES_NONE;
    if (period > 0 && real_max(middle - low[0], high[0] - middle) > 0.5f * period)
        return SEES_SOME;
    const float left = real_max(low[0], crop.low[0]), right = real_min(high[0], crop.high[0]);
    const float top = real_max(low[1], crop.low[1]), bottom = real_min(high[1], crop.high[1]);
    if (left > right || !region_holds(crop, real_clamp(crop.centre[0], left, right),
                                      real_clamp(crop.centre[1], top, bottom)))
        return SEES_NONE;
    const i32 unmasked = lens->mask_offset
                             ? mask_visibility(lens, lens->mask_margin * sample_size, low, high)
                             : SEES_ALL;
    return unmasked == SEES_ALL && !region_holds_box(crop, low, high) ? SEES_SOME : unmasked;
}

/* Whether the camera could see a ray that is within `reach` of `centre`, by chord. */
INLINE bool may_see(GLOBAL const Lens *lens, float x, float y, float z, float reach) {
    const float dx = x - lens->axis[0], dy = y - lens->axis[1], dz = z - lens->axis[2];
    const float most = lens->cone + reach;
    return most > 0 && dx * dx + dy * dy + dz * dz <= most * most;
}

/* The squared distance from the lens's centre: 0 there, and 65535 at the farthest that it sees. */
INLINE i32 vignette_radius(GLOBAL const Lens *lens, float x, float y) {
    const float u = (x - lens->vignette_centre[0]) * lens->vignette_scale[0];
    const float v = (y - lens->vignette_centre[1]) * lens->vignette_scale[1];
    return (i32)(real_min(u * u + v * v, 1) * 65535);
}

#endif
