/* Fitting one camera's patch in a tile, and bending it: the definition, shared by every device. */
#ifndef WEFT_KERNELS_TILES_PATCH_H
#define WEFT_KERNELS_TILES_PATCH_H

#include "kernels/tiles/bend_field.h"
#include "kernels/tiles/fit.h"

/* A fit may be off by this much of an output pixel, or of a grid cell. */
#define FIT_TOLERANCE 0.0625f
/* Faces that only abut reach 0.3 of their pixels past their edges. A fit that is off by no more
 * than this many leaves no hole between them. */
#define FACE_TOLERANCE 0.2f
/* Single precision moves a ray by up to this many radians, which no fit can follow. */
#define RAY_NOISE 1e-6f

/* Turns pixels into the fit's values, in place. */
INLINE void apply_fit(GLOBAL const Fit *stored, i32 count, Points *restrict points) {
    const Fit fit = *stored;
    EACH_POINT {
        const float x = points->x[at], y = points->y[at];
        points->x[at] = fit_value(&fit, 0, x, y);
        points->y[at] = fit_value(&fit, 1, x, y);
        points->valid[at] = 1;
    }
}

/* Turns the tile's pixels into grid coordinates, in place. */
INLINE void pixels_to_grid(const GridGeometry grid, GLOBAL const Tile *tile, i32 count,
                           Points *restrict points) {
    if (tile->has_grid_fit) {
        apply_fit(&tile->grid_fit, count, points);
    } else {
        tile_pixels_to_rays(tile, count, points);
        rays_to_grid(grid, count, points);
    }
}

/* Returns whether the tile misses the frame. The samples' bounds are widened by a quarter, since
 * the map curves between them. */
INLINE bool is_far_from_frame(GLOBAL const Lens *lens, const Points *positions, float size) {
    float low[2], high[2];
    bound_samples(positions, low, high);
    const float slack = 0.25f * real_max(high[0] - low[0], high[1] - low[1]);
    UNROLL
    for (i32 axis = 0; axis < 2; axis++) {
        low[axis] -= slack;
        high[axis] += slack;
    }
    return box_visibility(lens, size, low, high) == SEES_NONE;
}

/* Returns the kind of a patch whose fit is close enough. */
INLINE i32 fitted_patch_kind(const RenderArgs *args, GLOBAL const Lens *lens, const Fit *fit,
                             const float extents[2], const Detail detail) {
    const i32 has_chroma = args->source.shift_x;
    float low[2], high[2];
    UNROLL
    for (i32 axis = 0; axis < 2; axis++) {
        const float *terms = fit->terms[axis];
        const float reach =
            extents[axis] + (float)(1 + has_chroma) * (real_abs(terms[1]) * detail.offsets[0] +
                                                       real_abs(terms[3]) * detail.offsets[1]);
        low[axis] = fit->base[axis] + terms[0] - reach;
        high[axis] = fit->base[axis] + terms[0] + reach;
    }
    const Region clear = crop_region(lens, tap_reach(args, lens, detail.level, has_chroma));
    const bool is_clear = region_holds_box(clear, low, high);
    const i32 visibility = is_clear && !lens->mask_offset && !(lens->period > 0)
                               ? SEES_ALL
                               : box_visibility(lens, sample_size(detail), low, high);
    if (visibility == SEES_NONE)
        return PATCH_UNSEEN;
    const bool is_in_range =
        real_max(extents[0], extents[1]) <= MESH_RANGE * (float)(1 << detail.level);
    return visibility == SEES_ALL && is_clear && is_in_range ? PATCH_MESH : PATCH_FITTED;
}

INLINE i32 unfitted_patch_kind(GLOBAL const Tile *tile, GLOBAL const Lens *lens, const Points *rays,
                               const Points *positions, const Detail detail) {
    /* A tile that is large beside the camera could hold all of its picture between the samples. */
    if (tile->reach > 0.25f * lens->cone || count_valid_samples(rays) < FIT_SAMPLES)
        return PATCH_EXACT;
    const i32 valid = count_valid_samples(positions);
    return !valid ||
                   (valid == FIT_SAMPLES && is_far_from_frame(lens, positions, sample_size(detail)))
               ? PATCH_UNSEEN
               : PATCH_EXACT;
}

INLINE void store_fit(const RenderArgs *args, GLOBAL const Lens *lens, i32 kind, const Fit *fit,
                      const float extents[2], const Detail detail, GLOBAL Patch *patch) {
    bool inside = false;
    if (kind == PATCH_MESH) {
        Mesh mesh = fit_mesh(args, lens, fit, extents, detail, 0);
        patch->meshes[0] = mesh;
        inside = taps_are_inside(args, lens, detail.level, 0, mesh.source);
        if (args->source.shift_x) {
            mesh = fit_mesh(args, lens, fit, extents, detail, 1);
            inside &= taps_are_inside(args, lens, detail.level, 1, mesh.source);
        }
        patch->meshes[1] = mesh;
    }
    patch->kind = kind;
    patch->inside = inside;
    patch->fit = *fit;
}

/* Returns the kind of the camera's patch. It is stored unless it is unseen or `patch` is NULL. */
INLINE i32 fit_patch(const RenderArgs *args, GLOBAL const Tile *tile, GLOBAL const Lens *lens,
                     const Points *rays, GLOBAL Patch *patch) {
    Points positions;
    copy_fit_samples(rays, &positions);
    rays_to_positions(lens, FIT_SAMPLES, &positions);
    const bool is_whole = count_valid_samples(&positions) == FIT_SAMPLES;
    const float density = lens->pixels_per_radian;
    const float usual = real_max(FIT_TOLERANCE * density * tile->view.scale[0], 0.5f / PHASES) +
                        RAY_NOISE * density;
    const float tolerance = lens->is_face ? real_min(usual, FACE_TOLERANCE) : usual;
    Fit fit;
    const bool fits = fit_samples(&positions, lens->period, tolerance, &fit) && is_whole;
    const Detail detail = choose_detail(
        args, tile, lens, is_whole ? sample_pitch(&positions, 0, false) : FAR_POSITION,
        is_whole ? sample_pitch(&positions, 1, false) : FAR_POSITION);
    const float extents[2] = {fit_extent(&fit, 0), fit_extent(&fit, 1)};
    const i32 kind = fits ? fitted_patch_kind(args, lens, &fit, extents, detail)
                          : unfitted_patch_kind(tile, lens, rays, &positions, detail);
    if (kind == PATCH_UNSEEN || !patch)
        return kind;
    store_fit(args, lens, kind, &fit, extents, detail, patch);
    patch->detail = detail;
    patch->rest_kind = kind;
    patch->is_bent = false;
    if (args->field.scale > 0)
        patch->rest_fit = fit;
    return kind;
}

/* The bend is sampled at a tile's corners, at the middles of its edges and at its middle. Tiles
 * share the samples along an edge, so their meshes meet there however the field curves. Four more
 * samples check the fit. */
enum { BEND_SAMPLES = FIT_NODES + 4 };

INLINE float bend_sample_offset(i32 sample, i32 axis) {
    if (sample < FIT_NODES)
        return TILE_MIDDLE * (float)((axis ? sample / 3 : sample % 3) - 1) - 0.5f;
    return TILE_MIDDLE * ((float)((sample - FIT_NODES) >> axis & 1) - 0.5f) - 0.5f;
}

/* The middle one of the bend's nodes lies half a pixel before the fit's. */
INLINE void fit_bend_parabola(float *values, i32 step) {
    fit_parabola(values, step, 1 / TILE_MIDDLE);
    substitute(values, step, 1, 0.5f);
}

/* Adds the bends' biquadratic to a fit, and returns by how much it misses the later samples. */
INLINE float add_bends(const Points *bends, i32 count, Fit *fit) {
    float miss = 0;
    FULL_UNROLL
    for (i32 axis = 0; axis < 2; axis++) {
        const float *values = axis ? bends->y : bends->x;
        const float whole = (float)real_floor(values[FIT_MIDDLE]);
        float terms[FIT_NODES];
        FULL_UNROLL
        for (i32 node = 0; node < FIT_NODES; node++)
            terms[node] = values[node] - whole;
        FULL_UNROLL
        for (i32 row = 0; row < 3; row++)
            fit_bend_parabola(terms + 3 * row, 1);
        FULL_UNROLL
        for (i32 column = 0; column < 3; column++)
            fit_bend_parabola(terms + column, 3);
        for (i32 at = FIT_NODES; at < count; at++)
            miss = real_max(miss, real_abs(biquadratic(terms, bend_sample_offset(at, 0),
                                                       bend_sample_offset(at, 1)) +
                                           whole - values[at]));
        fit->base[axis] += whole;
        FULL_UNROLL
        for (i32 node = 0; node < FIT_NODES; node++)
            fit->terms[axis][node] += terms[node];
    }
    return miss;
}

/* Brings a patch up to date with the field of bends. An exact patch reads the field itself. */
INLINE void bend_patch(const TilesArgs *args, GLOBAL const Bend *field, GLOBAL const Tile *tile,
                       GLOBAL const Lens *lens, i32 camera, GLOBAL Patch *patch) {
    const RenderArgs *render = &args->render;
    const i32 count = args->bend_tolerance > 0 ? BEND_SAMPLES : FIT_NODES;
    if (patch->rest_kind == PATCH_EXACT)
        return;
    Points bends;
    FULL_UNROLL
    for (i32 at = 0; at < FIT_SAMPLES; at++)
        set_point(&bends, at, TILE_MIDDLE + bend_sample_offset(at, 0),
                  TILE_MIDDLE + bend_sample_offset(at, 1), 0);
    pixels_to_grid(render->grid, tile, FIT_SAMPLES, &bends);
    grid_to_bends(render->field, field, camera, count, &bends);
    bool is_bent = false;
    EACH_POINT is_bent |= bends.x[at] != 0 || bends.y[at] != 0;
    if (!is_bent && !patch->is_bent)
        return;
    Fit fit = patch->rest_fit;
    const float miss = add_bends(&bends, count, &fit);
    const float extents[2] = {fit_extent(&fit, 0), fit_extent(&fit, 1)};
    const Detail detail = patch->detail;
    const bool has_mesh = patch->rest_kind == PATCH_MESH &&
                          fitted_patch_kind(render, lens, &fit, extents, detail) == PATCH_MESH;
    const bool misses = miss > args->bend_tolerance * lens->pixels_per_radian * tile->view.scale[0];
    store_fit(render, lens,
              misses     ? PATCH_EXACT
              : has_mesh ? PATCH_MESH
                         : PATCH_FITTED,
              &fit, extents, detail, patch);
    patch->is_bent = is_bent;
}

#endif
