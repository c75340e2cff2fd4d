/* The smooth fill: the definition, shared by every device. */
#ifndef WEFT_KERNELS_FILL_SMOOTH_H
#define WEFT_KERNELS_FILL_SMOOTH_H

#include "kernels/fill/args.h"
#include "kernels/tiles/shutter.h"

enum {
    HISTORY_FRAMES =
        4, /* In each frame, a sample goes one part in this many to the picture's value. */
    /* A sample with this contrast has half the weight of a plain one, and a busy one little. So sky
     * counts for more than the trees before it, and paving for more than a passer-by. */
    HALVING_CONTRAST = 3 * 256,
    MOST_CONTRAST = 4 * HALVING_CONTRAST,
};

typedef struct Planes {
    GLOBAL u8 *of[3];
} Planes;

INLINE GLOBAL u8 *sample_address(const SampleLayout *layout, const Planes planes, i32 component,
                                 i32 x, i32 y) {
    const i32 column = component ? x >> layout->shift_x : x;
    const i32 row = component ? y >> layout->shift_y : y;
    return planes.of[component] + (i64)row * layout->strides[component] +
           (i64)column * layout->steps[component] + layout->offsets[component];
}

/* Returns a component of a pixel, on the 16-bit scale. */
INLINE i32 load_sample(const SampleLayout *layout, const Planes planes, i32 component, i32 x,
                       i32 y) {
    GLOBAL const u8 *at = sample_address(layout, planes, component, x, y);
    return (layout->depth == 8 ? *at : *(GLOBAL const u16 *)at >> layout->value_shift)
           << (16 - layout->depth);
}

/* Ordered dither keeps a slow gradient from showing bands, and is the same in every frame. This is
 * its threshold, in 256ths of a code. */
INLINE i32 dither_at(i32 x, i32 y) {
    const i32 mixed = x ^ y;
    return (mixed & 1) << 7 | (y & 1) << 6 | (mixed & 2) << 4 | (y & 2) << 3 | 8;
}

/* Writes a value of the 16-bit scale. With the first component, the pixel becomes opaque. */
INLINE void store_sample(const SampleLayout *layout, GLOBAL u8 *at, i32 component, i32 value,
                         i32 dither) {
    const i32 shift = 16 - layout->depth, to_alpha = layout->offsets[3] - layout->offsets[0];
    const i32 code = iclamp(value + (dither << shift >> 8), 0, 65535) >> shift;
    const bool has_alpha = layout->has_alpha && !component;
    if (layout->depth == 8) {
        *at = (u8)code;
        if (has_alpha)
            at[to_alpha] = 255;
    } else {
        *(GLOBAL u16 *)at = (u16)(code << layout->value_shift);
        if (has_alpha)
            *(GLOBAL u16 *)(at + to_alpha) = 65535;
    }
}

/* Returns a bit for each sample of a component that starts in a tile's row and serves only gaps. */
INLINE u32 samples_to_paint(const SampleLayout *layout, i32 component, const Box pixels,
                            GLOBAL const TileCoverage *coverage, i32 y) {
    if (!component || !layout->shift_x)
        return coverage->gaps[y];
    if ((pixels.y + y) & layout->shift_y)
        return 0;
    const u32 seen = coverage->seen[y] | coverage->seen[imin(y + layout->shift_y, TILE - 1)];
    const u32 gaps = coverage->gaps[y] | coverage->gaps[imin(y + layout->shift_y, TILE - 1)];
    const u32 starts = 0x55555555u << (pixels.x & 1) & ~0u >> (TILE - pixels.width);
    return starts & (gaps | gaps >> 1) & ~(seen | seen >> 1);
}

INLINE bool has_gaps(GLOBAL const TileCoverage *coverage) {
    u32 any = 0;
    for (i32 y = 0; y < TILE; y++)
        any |= coverage->gaps[y];
    return any;
}

/* Turns rays into points of the surface, in place. */
INLINE void rays_to_surface(const FillSurface surface, i32 count, Points *restrict points) {
    if (surface.kind != SURFACE_RAYS) {
        EACH_POINT set_point(points, at, points->x[at] * surface.radians,
                             (points->y[at] - surface.middle) * surface.radians, 0);
    }
    if (surface.kind == SURFACE_SPHERE)
        unproject_by_longitude(VIEW_EQUIRECT, count, points);
    for (i32 at = 0; surface.kind == SURFACE_CYLINDER && at < count; at++) {
        const RealSinCos longitude = real_sincos(points->x[at]);
        set_point(points, at, longitude.sine, points->y[at], longitude.cosine);
    }
    EACH_POINT set_point(points, at, points->x[at] * surface.scale, points->y[at] * surface.scale,
                         points->z[at] * surface.scale);
}

/* Values stay integers, since a float that decays would become denormal. */
INLINE float follow_value(const FillArgs *args, float before, i64 sum, i32 count) {
    const i32 now = (i32)((sum + count / 2) / count);
    const i32 behind = args->has_history ? (i32)before - now : 0;
    const i32 kept = behind * (HISTORY_FRAMES - 1) / HISTORY_FRAMES;
    return (float)(now + kept);
}

INLINE void gather_sample(const FillArgs *args, GLOBAL SampleGroup *group, i32 lane,
                          GLOBAL const OutlinePixel *list, const Planes planes) {
    const i32 count = group->counts[lane];
    GLOBAL const OutlinePixel *pixels = list + group->first[lane];
    if (!count)
        return;
    i64 contrast = 0;
    for (i32 component = 0; component < args->layout.components; component++) {
        i64 sum = 0;
        for (i32 at = 0; at < count; at++) {
            const OutlinePixel pixel = pixels[at];
            const i32 value = load_sample(&args->layout, planes, component, pixel.x, pixel.y);
            sum += value;
            if (!component)
                contrast += iabs(
                    value - load_sample(&args->layout, planes, 0, pixel.inner_x, pixel.inner_y));
        }
        group->colors[component][lane] =
            follow_value(args, group->colors[component][lane], sum, count);
    }
    group->contrasts[lane] = follow_value(args, group->contrasts[lane], contrast, count);
    const float busy =
        real_min(group->contrasts[lane], MOST_CONTRAST) * real_inverse(HALVING_CONTRAST);
    group->weights[lane] = group->lengths[lane] * real_inverse(1 + busy * busy);
}

/* A sample's weight falls with the cube of the distance in front of it, and with the fourth power
 * behind it, so that the ground has little say in the sky. Each lane has sums of its own, which
 * lets a CPU run vector code and still add in the order that a GPU does. */
INLINE void mix_samples(GLOBAL const SampleGroup *restrict groups, i32 group_count, float x,
                        float y, float z, i32 color[3]) {
    float sums[4][SAMPLE_LANES] = {{0}};
    for (GLOBAL const SampleGroup *group = groups; group < groups + group_count; group++) {
        VECTORIZE
        for (i32 lane = 0; lane < SAMPLE_LANES; lane++) {
            const float dx = x - group->points[0][lane], dy = y - group->points[1][lane];
            const float dz = z - group->points[2][lane];
            const float ahead = dx * group->normals[0][lane] + dy * group->normals[1][lane] +
                                dz * group->normals[2][lane];
            const float inverse = real_inverse(dx * dx + dy * dy + dz * dz + 1);
            const float weight =
                group->weights[lane] * real_at_least(ahead, 1) * (inverse * inverse);
            sums[0][lane] += weight * group->colors[0][lane];
            sums[1][lane] += weight * group->colors[1][lane];
            sums[2][lane] += weight * group->colors[2][lane];
            sums[3][lane] += weight;
        }
    }
    for (i32 sum = 0; sum < 4; sum++)
        for (i32 lane = 1; lane < SAMPLE_LANES; lane++)
            sums[sum][0] += sums[sum][lane];
    const float inverse = real_inverse(sums[3][0]);
    for (i32 component = 0; component < 3; component++)
        color[component] = real_round(sums[component][0] * inverse);
}

/* Finds the colours of `count` points of a tile's lattice, from number `first` on. */
INLINE void mix_points(const FillArgs *args, GLOBAL const SampleGroup *groups,
                       GLOBAL const Tile *tile, i32 first, i32 count, GLOBAL TileColors *colors) {
    Points points;
    EACH_POINT {
        const i32 column = (first + at) % FILL_SIDE, row = (first + at) / FILL_SIDE;
        set_point(&points, at, (float)(column * FILL_SPACING) - 0.5f,
                  (float)(row * FILL_SPACING) - 0.5f, 0);
    }
    tile_pixels_to_rays(tile, count, &points);
    rays_to_surface(args->surface, count, &points);
    EACH_POINT {
        i32 color[3];
        mix_samples(groups, args->group_count, points.x[at], points.y[at], points.z[at], color);
        for (i32 component = 0; component < 3; component++)
            colors->of[component][first + at] = color[component];
    }
}

/* Interpolates one component of the lattice along a row. */
INLINE void lattice_row(GLOBAL const i32 *lattice, i32 y, i32 *restrict values) {
    const i32 whole = 2 * FILL_SPACING, down = 2 * (y % FILL_SPACING) + 1;
    GLOBAL const i32 *upper = lattice + y / FILL_SPACING * FILL_SIDE, *lower = upper + FILL_SIDE;
    for (i32 cell = 0; cell < FILL_SIDE - 1; cell++) {
        const i32 left = upper[cell] * (whole - down) + lower[cell] * down;
        const i32 right = upper[cell + 1] * (whole - down) + lower[cell + 1] * down;
        VECTORIZE
        for (i32 x = 0; x < FILL_SPACING; x++)
            values[cell * FILL_SPACING + x] =
                (i32)((u32)(left * whole + (right - left) * (2 * x + 1)) / (whole * whole));
    }
}

INLINE void paint_row(const SampleLayout *layout, const Box pixels,
                      GLOBAL const TileCoverage *coverage, GLOBAL const TileColors *colors,
                      const Planes planes, i32 y) {
    for (i32 component = 0; component < layout->components; component++) {
        const u32 wanted = samples_to_paint(layout, component, pixels, coverage, y);
        if (!wanted)
            continue;
        const i32 shift = component ? layout->shift_x : 0, step = layout->steps[component];
        const i32 skipped = pixels.x & shift, row = y >> (component ? layout->shift_y : 0);
        GLOBAL u8 *first =
            sample_address(layout, planes, component, pixels.x + skipped, pixels.y + y);
        i32 values[TILE];
        lattice_row(colors->of[component], y, values);
        /* A whole row of bytes makes vector code. */
        if (!~wanted && step == 1) {
            for (i32 x = 0; x < TILE; x++)
                first[x] = (u8)(imin(values[x] + dither_at(x, row), 65535) >> 8);
            continue;
        }
        for (i32 x = skipped; x < TILE; x += 1 << shift)
            if (wanted >> x & 1)
                store_sample(layout, first + (x >> shift) * step, component, values[x],
                             dither_at(x >> shift, row));
    }
}

#endif
