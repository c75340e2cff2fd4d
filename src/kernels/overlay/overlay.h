/* A run of samples in one row: the definition, shared by every device. */
#ifndef WEFT_KERNELS_OVERLAY_OVERLAY_H
#define WEFT_KERNELS_OVERLAY_OVERLAY_H

#include "kernels/overlay/args.h"
#include "kernels/tiles/view.h"

/* A level serves until a sample spans this many of its texels. */
#define MOST_TEXEL_PITCH 1.25f

/* The view is a value here, since OpenCL has no pointer to it that pixels_to_rays could take. */
NOINLINE void samples_to_rays(const ViewGeometry view, i32 count, Points *restrict points) {
    EACH_POINT {
        set_point(points, at, (points->x[at] + view.origin[0]) * view.scale[0],
                  (points->y[at] + view.origin[1]) * view.scale[1], 0);
        points->valid[at] = 1;
    }
    unproject_view(view.projection, view.compression, count, points);
    EACH_POINT {
        const float x = points->x[at], y = points->y[at], z = points->z[at];
        set_point(points, at, view.to_rig[0][0] * x + view.to_rig[0][1] * y + view.to_rig[0][2] * z,
                  view.to_rig[1][0] * x + view.to_rig[1][1] * y + view.to_rig[1][2] * z,
                  view.to_rig[2][0] * x + view.to_rig[2][1] * y + view.to_rig[2][2] * z);
    }
}

/* Turns rays into fractions of the picture's sides, from its middle. z stays as it is. */
INLINE void rays_to_picture(const OverlayArgs *args, i32 count, Points *restrict points) {
    const float across = args->scale[0], down = args->scale[1];
    EACH_POINT {
        const float inverse = real_inverse(real_at_least(points->z[at], 1e-3f));
        points->valid[at] &= points->z[at] > 1e-3f;
        points->x[at] *= inverse * across;
        points->y[at] *= inverse * down;
    }
}

/* Chooses the level by how far the sample at (x, y) lies from its neighbours. */
INLINE OverlayLevel choose_level(const OverlayArgs *args, GLOBAL const OverlayLevel *levels,
                                 float x, float y) {
    Points near;
    UNROLL
    for (i32 at = 0; at < 3; at++)
        set_point(&near, at, x + (float)(at & 1), y + (float)(at >> 1), 0);
    samples_to_rays(args->view, 3, &near);
    rays_to_picture(args, 3, &near);
    float squared = 0;
    UNROLL
    for (i32 at = 1; at < 3; at++) {
        const float dx = (near.x[at] - near.x[0]) * (float)levels[0].width;
        const float dy = (near.y[at] - near.y[0]) * (float)levels[0].height;
        squared = real_max(squared, dx * dx + dy * dy);
    }
    i32 level = 0;
    for (; level + 1 < args->level_count && squared > MOST_TEXEL_PITCH * MOST_TEXEL_PITCH; level++)
        squared *= 0.5f;
    return levels[level];
}

/* A source coordinate in a plane, which is kept on the border if the point lies outside. */
INLINE i32 texel_coordinate(float fraction, i32 size) {
    const float position = (real_limit_size(fraction, 2) + 0.5f) * (float)size + 0.5f;
    return iclamp((i32)(position * PHASES + 0.5f), 0, (size + 1) * PHASES - 1);
}

/* Interpolates one half of four texels. */
INLINE u32 mix_texels(u32 a, u32 b, u32 c, u32 d, u32 right, u32 down) {
    const u32 upper = a * (PHASES - right) + b * right, lower = c * (PHASES - right) + d * right;
    return (upper * (PHASES - down) + lower * down + PHASES * PHASES / 2) >> 2 * PHASE_BITS;
}

INLINE void warp_run(const OverlayArgs *args, GLOBAL const u32 *restrict texture, i32 left, i32 y,
                     i32 count, u32 *restrict texels) {
    Points points;
    EACH_POINT set_point(&points, at, (float)(left + at), (float)y, 0);
    samples_to_rays(args->view, count, &points);
    rays_to_picture(args, count, &points);
    i32 nearest = 0;
    for (i32 at = 4; at < count; at += 4)
        nearest = points.z[at] > points.z[nearest] ? at : nearest;
    const OverlayLevel level =
        choose_level(args, (GLOBAL const OverlayLevel *)texture, (float)(left + nearest), (float)y);
    const i32 stride = level.width + 2;
    GLOBAL const u32 *plane = texture + level.first + args->component * stride * (level.height + 2);
    EACH_POINT {
        const i32 u = texel_coordinate(points.x[at], level.width);
        const i32 v = texel_coordinate(points.y[at], level.height);
        const i32 first = (v >> PHASE_BITS) * stride + (u >> PHASE_BITS);
        const u32 a = plane[first], b = plane[first + 1];
        const u32 c = plane[first + stride], d = plane[first + stride + 1];
        const u32 right = (u32)u & (PHASES - 1), down = (u32)v & (PHASES - 1);
        const u32 texel = mix_texels(a & 65535, b & 65535, c & 65535, d & 65535, right, down) |
                          mix_texels(a >> 16, b >> 16, c >> 16, d >> 16, right, down) << 16;
        /* The clamp leaves a phase of the last texel beyond the far edges. */
        const i32 is_inside =
            (u < (level.width + 1) * PHASES - 1) & (v < (level.height + 1) * PHASES - 1);
        texels[at] = points.valid[at] & is_inside ? texel : 0;
    }
}

/* Returns the code of a texel over a code of this depth. */
INLINE u32 texel_over(u32 texel, u32 code, i32 depth) {
    const i32 shift = 16 - depth;
    const u32 under = ((code << shift) * (OPAQUE - (texel >> 16)) + OPAQUE / 2) >> OPAQUE_BITS;
    return (u32)imin((i32)((texel & 65535) + under + (1u << shift >> 1)) >> shift,
                     (1 << depth) - 1);
}

/* Where the target is transparent, a colour is not premultiplied, and has nothing under it. */
INLINE u32 texel_alone(u32 texel) {
    const u32 alpha = texel >> 16;
    return alpha ? (u32)imin((i32)(((texel & 65535) << OPAQUE_BITS) / alpha), 65535) | (u32)OPAQUE
                                                                                           << 16
                 : 0;
}

INLINE void lay_bytes(GLOBAL u8 *restrict row, i32 step, i32 count, const u32 *restrict texels) {
    EACH_POINT row[at * step] = (u8)texel_over(texels[at], row[at * step], 8);
}

INLINE void lay_run(const OverlayArgs *args, GLOBAL u8 *row, i32 count, u32 *texels) {
    const i32 step = args->step, depth = args->depth, shift = args->value_shift;
    for (i32 at = 0; args->to_alpha && at < count; at++) {
        GLOBAL const u8 *alpha = row + at * step + args->to_alpha;
        texels[at] = alpha[0] | alpha[depth > 8] ? texels[at] : texel_alone(texels[at]);
    }
    /* A constant step makes vector code. */
    if (depth == 8 && step == 1) {
        lay_bytes(row, 1, count, texels);
    } else if (depth == 8) {
        lay_bytes(row, step, count, texels);
    } else {
        EACH_POINT {
            GLOBAL u16 *word = (GLOBAL u16 *)(row + at * step);
            *word = (u16)(texel_over(texels[at], (u32)*word >> shift, depth) << shift);
        }
    }
}

/* The run starts at (x, y), counted from the box's corner. */
INLINE void overlay_run(const OverlayArgs *args, GLOBAL const u32 *texture,
                        GLOBAL u32 *restrict layer, GLOBAL u8 *target, i32 x, i32 y) {
    const Box box = args->box;
    const i32 count = imin(POINT_BATCH, box.width - x);
    const i64 first = (i64)y * box.width + x;
    u32 texels[POINT_BATCH], any = 0;
    if (args->layer_use == LAYER_READ)
        EACH_POINT texels[at] = layer[first + at];
    else
        warp_run(args, texture, box.x + x, box.y + y, count, texels);
    if (args->layer_use == LAYER_WRITE)
        EACH_POINT layer[first + at] = texels[at];
    EACH_POINT any |= texels[at];
    if (any)
        lay_run(args,
                target + (i64)(box.y + y) * args->stride + (box.x + x) * args->step + args->offset,
                count, texels);
}

#endif
