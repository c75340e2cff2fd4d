/* Fitting a biquadratic to a map over one tile, and turning it into meshes. */
#ifndef WEFT_KERNELS_TILES_FIT_H
#define WEFT_KERNELS_TILES_FIT_H

#include "kernels/tiles/detail.h"
#include "kernels/tiles/shutter.h"

/* Nine nodes fix the polynomial. The other samples lie where its error peaks, and check it. */
enum { FIT_NODES = 9, FIT_SAMPLES = 16, FIT_MIDDLE = 4 };

/* This pixel is the middle sample of a luma mesh too, so the fit's terms serve it as they are. */
#define TILE_MIDDLE 16.0f
/* This is close to Chebyshev's node, which makes the largest error smallest. */
#define NODE_DISTANCE 14.0f
#define INVERSE_NODE_DISTANCE 7.14285714e-2f

#define FIRST (-TILE_MIDDLE)
#define LAST (TILE - 1 - TILE_MIDDLE)
#define INNER (0.5f * TILE_MIDDLE)
#define NODE NODE_DISTANCE

/* Where each sample lies along each axis, from the tile's middle. The outermost are pixel centres
 * and not the tile's corners, since those can lie on a pole, which has no longitude. */
CONSTANT float fit_offsets[2][FIT_SAMPLES] = {{-NODE, 0, NODE, -NODE, 0, NODE, -NODE, 0, NODE, LAST,
                                               FIRST, LAST, FIRST, INNER, -INNER, INNER},
                                              {-NODE, -NODE, -NODE, 0, 0, 0, NODE, NODE, NODE,
                                               FIRST, LAST, LAST, FIRST, -INNER, INNER, INNER}};

#undef FIRST
#undef LAST
#undef INNER
#undef NODE

INLINE void fit_sample_rays(GLOBAL const Tile *tile, Points *rays) {
    VECTORIZE
    for (i32 sample = 0; sample < FIT_SAMPLES; sample++) {
        rays->x[sample] = TILE_MIDDLE + fit_offsets[0][sample];
        rays->y[sample] = TILE_MIDDLE + fit_offsets[1][sample];
    }
    tile_pixels_to_rays(tile, FIT_SAMPLES, rays);
}

INLINE void copy_fit_samples(const Points *restrict from, Points *restrict to) {
    for (i32 at = 0; at < FIT_SAMPLES; at++) {
        set_point(to, at, from->x[at], from->y[at], from->z[at]);
        to->valid[at] = from->valid[at];
    }
}

INLINE i32 count_valid_samples(const Points *samples) {
    i32 valid = 0;
    for (i32 at = 0; at < FIT_SAMPLES; at++)
        valid += samples->valid[at];
    return valid;
}

INLINE void bound_samples(const Points *samples, float low[2], float high[2]) {
    low[0] = high[0] = samples->x[0];
    low[1] = high[1] = samples->y[0];
    for (i32 at = 1; at < FIT_SAMPLES; at++) {
        low[0] = real_min(low[0], samples->x[at]);
        high[0] = real_max(high[0], samples->x[at]);
        low[1] = real_min(low[1], samples->y[at]);
        high[1] = real_max(high[1], samples->y[at]);
    }
}

/* The distance between the samples from one pixel to the next, along an axis of the tile. */
INLINE float sample_pitch(const Points *samples, i32 axis, bool with_z) {
    const i32 before = FIT_MIDDLE - (axis ? 3 : 1), after = FIT_MIDDLE + (axis ? 3 : 1);
    const float x = samples->x[after] - samples->x[before];
    const float y = samples->y[after] - samples->y[before];
    const float z = with_z ? samples->z[after] - samples->z[before] : 0;
    return real_sqrt(x * x + y * y + z * z) * (0.5f * INVERSE_NODE_DISTANCE);
}

INLINE float biquadratic(const float terms[9], float u, float v) {
    return terms[0] + v * (terms[3] + v * terms[6]) +
           u * (terms[1] + v * (terms[4] + v * terms[7]) +
                u * (terms[2] + v * (terms[5] + v * terms[8])));
}

/* The fit's value at a pixel of the tile. */
INLINE float fit_value(const Fit *fit, i32 axis, float x, float y) {
    return fit->base[axis] + biquadratic(fit->terms[axis], x - TILE_MIDDLE, y - TILE_MIDDLE);
}

/* Turns three values, `step` apart in memory, into the terms of the parabola through them. */
INLINE void fit_parabola(float *values, i32 step, float inverse_distance) {
    const float before = values[0], middle = values[step], after = values[2 * step];
    values[0] = middle;
    values[step] = (after - before) * (0.5f * inverse_distance);
    values[2 * step] =
        (after - middle + (before - middle)) * (0.5f * inverse_distance * inverse_distance);
}

/* If `period` is not 0, x is known only modulo that, and the samples are first brought together.
 * Returns whether the fit errs by at most `tolerance`. */
INLINE bool fit_samples(Points *samples, float period, float tolerance, Fit *fit) {
    if (period > 0) {
        const float middle = samples->x[FIT_MIDDLE], inverse_period = real_inverse(period);
        for (i32 at = 0; at < FIT_SAMPLES; at++)
            samples->x[at] = real_wrap(samples->x[at], middle, period, inverse_period);
    }
    UNROLL
    for (i32 axis = 0; axis < 2; axis++) {
        const float *values = axis ? samples->y : samples->x;
        float *terms = fit->terms[axis];
        fit->base[axis] = (float)real_floor(values[FIT_MIDDLE]);
        UNROLL
        for (i32 node = 0; node < FIT_NODES; node++)
            terms[node] = values[node] - fit->base[axis];
        UNROLL
        for (i32 row = 0; row < 3; row++)
            fit_parabola(terms + 3 * row, 1, INVERSE_NODE_DISTANCE);
        UNROLL
        for (i32 column = 0; column < 3; column++)
            fit_parabola(terms + column, 3, INVERSE_NODE_DISTANCE);
    }
    /* The last node is checked too, which fills a vector of eight. */
    i32 close = 1;
    VECTORIZE
    for (i32 at = FIT_NODES - 1; at < FIT_SAMPLES; at++) {
        const float u = fit_offsets[0][at], v = fit_offsets[1][at];
        const float dx = biquadratic(fit->terms[0], u, v) - (samples->x[at] - fit->base[0]);
        const float dy = biquadratic(fit->terms[1], u, v) - (samples->y[at] - fit->base[1]);
        close &= dx * dx + dy * dy <= tolerance * tolerance;
    }
    return close;
}

/* How far the fit strays from its middle value, at most, at any of the tile's pixels. */
INLINE float fit_extent(const Fit *fit, i32 axis) {
    const float *t = fit->terms[axis], r = TILE_MIDDLE;
    return r * (real_abs(t[1]) + real_abs(t[3]) +
                r * (real_abs(t[2]) + real_abs(t[4]) + real_abs(t[6]) +
                     r * (real_abs(t[5]) + real_abs(t[7]) + r * real_abs(t[8]))));
}

/* x becomes scale * x + offset, along each axis. */
typedef struct Affine {
    float scale[2], offset[2];
} Affine;

/* From a tile's luma or chroma samples to its pixels. */
INLINE Affine samples_to_pixels(const RenderArgs *args, i32 chroma) {
    const Affine affine = {
        {chroma && args->source.shift_x ? 2.0f : 1.0f,
         chroma && args->source.shift_y ? 2.0f : 1.0f},
        {chroma ? args->chroma_offset[0] : 0, chroma ? args->chroma_offset[1] : 0}};
    return affine;
}

/* From a camera's positions to the luma or chroma samples of a mip level. */
INLINE Affine positions_to_source(const RenderArgs *args, GLOBAL const Lens *lens, i32 level,
                                  i32 chroma) {
    Affine affine;
    UNROLL
    for (i32 axis = 0; axis < 2; axis++) {
        const i32 shift = !chroma ? 0 : axis ? args->source.shift_y : args->source.shift_x;
        const float first = chroma ? lens->chroma_offset[axis] : 0;
        affine.scale[axis] = inverse_power_of_two(level + shift);
        affine.offset[axis] =
            (0.5f * inverse_power_of_two(level) - 0.5f - first) * inverse_power_of_two(shift);
    }
    return affine;
}

/* How far from a position, along each axis, the pixels lie that its sample is made of. */
INLINE float tap_reach(const RenderArgs *args, GLOBAL const Lens *lens, i32 level, i32 chroma) {
    return 0.5f * (float)((args->taps + 1) << (level + chroma)) + lens->demosaic_reach;
}

/* The box that holds the taps of all source coordinates from `low` to `high`. */
INLINE Box tap_box(i32 taps, const i32 low[2], const i32 high[2]) {
    const i32 left = low[0] >> PHASE_BITS, top = low[1] >> PHASE_BITS;
    const Box box = {left + 1 - taps / 2, top + 1 - taps / 2, (high[0] >> PHASE_BITS) - left + taps,
                     (high[1] >> PHASE_BITS) - top + taps};
    return box;
}

/* A word that is read at a tap reaches up to this many samples past it. */
enum { WORD_OVERHANG = 3 };

/* Whether a whole word can be read at every tap in the box without leaving the plane. */
INLINE bool taps_are_inside(const RenderArgs *args, GLOBAL const Lens *lens, i32 level, i32 chroma,
                            const Box box) {
    const i32 width = ((lens->width - 1) >> (level + chroma * args->source.shift_x)) + 1;
    const i32 height = ((lens->height - 1) >> (level + chroma * args->source.shift_y)) + 1;
    return box.x >= 0 && box.x + box.width + WORD_OVERHANG <= width && box.y >= 0 &&
           box.y + box.height <= height;
}

/* Substitutes scale * t + offset for the parabola's variable. */
INLINE void substitute(float *terms, i32 step, float scale, float offset) {
    const float linear = terms[step], square = terms[2 * step];
    terms[0] += offset * (linear + offset * square);
    terms[step] = scale * (linear + 2 * offset * square);
    terms[2 * step] = scale * scale * square;
}

/* A mesh's values, in source samples from its middle, must stay within this to fit 32 bits. */
#define MESH_RANGE 250.0f

/* The fit's extents must be within MESH_RANGE at the mip level. */
INLINE Mesh fit_mesh(const RenderArgs *args, GLOBAL const Lens *lens, const Fit *fit,
                     const float extents[2], const Detail detail, i32 chroma) {
    /* This many phases cover all rounding of the terms, so the source box is a true bound. */
    const i32 slack = 4;
    const Affine to_pixels = samples_to_pixels(args, chroma);
    const Affine to_source = positions_to_source(args, lens, detail.level, chroma);
    Mesh mesh;
    i32 low[2], high[2];
    UNROLL
    for (i32 axis = 0; axis < 2; axis++) {
        float terms[9];
        UNROLL
        for (i32 term = 0; term < 9; term++)
            terms[term] = fit->terms[axis][term] * to_source.scale[axis];
        const float base = fit->base[axis] * to_source.scale[axis];
        const i32 origin = real_floor(base);
        /* Half a phase more makes the kernel's shift round to the nearest. */
        terms[0] += base - (float)origin + to_source.offset[axis] + 0.5f / PHASES;
        mesh.origin[axis] = origin * PHASES;
        i32 reach = real_round(extents[axis] * to_source.scale[axis] * PHASES) + slack;
        UNROLL
        for (i32 along = 0; along < 2; along++) {
            mesh.offsets[axis][along] = real_round(terms[along ? 3 : 1] * detail.offsets[along] *
                                                   to_pixels.scale[along] * PHASES);
            reach += iabs(mesh.offsets[axis][along]);
        }
        low[axis] = mesh.origin[axis] + real_floor(terms[0] * PHASES) - reach;
        high[axis] = low[axis] + 2 * reach;
        UNROLL
        for (i32 row = 0; chroma && row < 3; row++)
            substitute(terms + 3 * row, 1, to_pixels.scale[0], to_pixels.offset[0]);
        UNROLL
        for (i32 column = 0; chroma && column < 3; column++)
            substitute(terms + column, 3, to_pixels.scale[1], to_pixels.offset[1]);
        UNROLL
        for (i32 term = 0; term < 9; term++)
            mesh.terms[axis][term] = real_round(terms[term] * (1 << MESH_BITS));
    }
    mesh.source = tap_box(args->taps, low, high);
    return mesh;
}

#endif
