#include "stitch/patch.h"

#include "base/util.h"
#include "kernels/warp/shade.h"

#include <limits.h>
#include <string.h>

enum {
    WORD_OVERHANG = 3, /* the samples past a tap that reading a whole word there can touch */
    MOSAIC_REACH = 5,  /* of demosaicing */
};

typedef u32 Mask[TILE];
typedef double Positions[TILE_PIXELS][2];

static void spot_or_nothing(const Plan *plan, const Survey *survey, double i, double j,
                            double spot[3]) {
    if (!scene_spot(&plan->scene, survey->face, survey->pixels.x + i, survey->pixels.y + j, spot))
        vector_set(spot, NAN, NAN, NAN);
}

void survey_tile(const Plan *plan, int face, Box pixels, Survey *survey) {
    survey->face = face;
    survey->pixels = pixels;
    survey->has_grids = false;
    survey->is_whole = true;
    for (int sample = 0; sample < FIT_SAMPLES; sample++) {
        double pixel[2];
        fit_sample_pixel(sample, pixel);
        spot_or_nothing(plan, survey, pixel[0], pixel[1], survey->samples[sample]);
        survey->is_whole &= !isnan(survey->samples[sample][0]);
    }
    double nearest = 1;
    for (int sample = 0; sample < FIT_SAMPLES; sample++)
        nearest = fmin(nearest, vector_dot(survey->samples[sample], survey->samples[FIT_MIDDLE]));
    survey->reach = survey->is_whole && plan->scene.is_rig ? exact_acos(nearest) : EXACT_PI;
}

/* From a grid's samples to the tile's pixels. */
static Stretch grid_to_pixels(const Plan *plan, int grid) {
    const SourceLayout *layout = &plan->formats.layout;
    Stretch stretch = {{1, 1}, {0, 0}};
    if (grid) {
        stretch = (Stretch){.scale = {1 << layout->shift_x, 1 << layout->shift_y}};
        chroma_offset(layout, plan->formats.target.color.siting, stretch.offset);
    }
    return stretch;
}

/* From a camera's positions to the samples of a grid of its reduced frames. */
static Stretch position_to_grid(const Plan *plan, int camera, int grid) {
    const SourceLayout *layout = &plan->formats.layout;
    const int shifts[2] = {grid ? layout->shift_x : 0, grid ? layout->shift_y : 0};
    const double reduction = plan->scene.eyes[camera].reduction;
    double first[2] = {0, 0};
    if (grid)
        chroma_offset(layout, plan->sources[camera].color.siting, first);
    Stretch stretch;
    for (int axis = 0; axis < 2; axis++) {
        stretch.scale[axis] = 1 / (reduction * (1 << shifts[axis]));
        stretch.offset[axis] = 0.5 / reduction - 0.5 - first[axis] * stretch.scale[axis];
    }
    return stretch;
}

static int grid_count(const Plan *plan) {
    return plan->formats.layout.shift_x ? 2 : 1;
}

static void survey_grids(const Plan *plan, Survey *survey) {
    for (int grid = 0; grid < grid_count(plan) && !survey->has_grids; grid++) {
        const Stretch stretch = grid_to_pixels(plan, grid);
        const int width = grid_width(plan->formats.layout, grid);
        for (int j = 0; j < grid_height(plan->formats.layout, grid); j++)
            for (int i = 0; i < width; i++)
                spot_or_nothing(plan, survey, i * stretch.scale[0] + stretch.offset[0],
                                j * stretch.scale[1] + stretch.offset[1],
                                survey->grids[grid][j * width + i]);
    }
    survey->has_grids = true;
}

static bool position_of(const Plan *plan, const Eye *eye, const double spot[3],
                        double position[2]) {
    return !isnan(spot[0]) && scene_position(&plan->scene, eye, spot, position);
}

/* Grows each grid's box of whole positions to hold the taps round them. */
static void reach_taps(const Plan *plan, Patch *patch) {
    const SourceLayout *layout = &plan->formats.layout;
    const WeftImage *source = &plan->sources[patch->camera];
    patch->inside = true;
    for (int grid = 0; grid < grid_count(plan); grid++) {
        Box *box = &patch->meshes[grid].source;
        *box = (Box){box->x + 1 - plan->taps / 2, box->y + 1 - plan->taps / 2,
                     box->width + plan->taps - 1, box->height + plan->taps - 1};
        const int width = grid ? DIVIDE_UP(source->width, 1 << layout->shift_x) : source->width;
        const int height = grid ? DIVIDE_UP(source->height, 1 << layout->shift_y) : source->height;
        patch->inside &= box->x >= 0 && box->x + box->width + WORD_OVERHANG <= width &&
                         box->y >= 0 && box->y + box->height <= height;
    }
}

/* Pixels beyond the panorama's edge count as seen, so that they call for no mask. */
static Sight finish_mask(const Box *pixels, Mask mask) {
    const u32 beyond = pixels->width < TILE ? ~0U << pixels->width : 0;
    u32 any = 0, all = ~0U;
    for (int j = 0; j < TILE; j++) {
        any |= j < pixels->height ? mask[j] & ~beyond : 0;
        mask[j] = j < pixels->height ? mask[j] | beyond : ~0U;
        all &= mask[j];
    }
    return !any ? SEES_NONE : all == ~0U ? SEES_ALL : SEES_SOME;
}

static Sight mask_of(const Eye *eye, Positions positions, const Box *pixels, Mask mask) {
    for (int j = 0; j < pixels->height; j++)
        for (int i = 0; i < pixels->width; i++) {
            const double *position = positions[j * TILE + i];
            mask[j] |= (u32)(!isnan(position[0]) && eye_sees(eye, position[0], position[1])) << i;
        }
    return finish_mask(pixels, mask);
}

/* From the fit, or exactly if that is NULL. Where the lens has no answer, x is not a number. */
static void find_positions(const Plan *plan, const Eye *eye, Survey *survey, const Fit *fit,
                           int grid, Positions positions) {
    const Stretch stretch = grid_to_pixels(plan, grid);
    const int width = grid_width(plan->formats.layout, grid);
    const int height = grid_height(plan->formats.layout, grid);
    if (fit) {
        for (int j = 0; j < height; j++)
            fit_row(fit, stretch.offset[0], j * stretch.scale[1] + stretch.offset[1],
                    stretch.scale[0], width, &positions[(ptrdiff_t)j * width]);
        return;
    }
    survey_grids(plan, survey);
    for (int at = 0; at < width * height; at++)
        if (!position_of(plan, eye, survey->grids[grid][at], positions[at]))
            positions[at][0] = NAN;
}

/* How far from a position, along each axis, the pixels lie that its sample is made of. */
static double tap_reach(const Plan *plan, int camera, int grid) {
    const double sample = plan->scene.eyes[camera].reduction * (grid ? 2 : 1);
    const bool is_mosaic = weft_format_info(plan->inputs[camera].format)->model == WEFT_MODEL_BAYER;
    return sample * (plan->taps + 1) / 2 + (is_mosaic ? MOSAIC_REACH : 0);
}

static bool is_clear_of_crop(const Plan *plan, int camera, const double low[2],
                             const double high[2]) {
    for (int corner = 0; corner < 4; corner++) {
        double position[2] = {corner & 1 ? high[0] : low[0], corner & 2 ? high[1] : low[1]};
        if (eye_pull_inside(&plan->scene.eyes[camera],
                            tap_reach(plan, camera, grid_count(plan) - 1), position))
            return false;
    }
    return true;
}

static bool mesh_by_fit(const Plan *plan, const Fit *fit, Patch *patch) {
    for (int grid = 0; grid < grid_count(plan); grid++) {
        const Stretch to_pixels = grid_to_pixels(plan, grid);
        const Stretch to_source = position_to_grid(plan, patch->camera, grid);
        if (!fit_mesh(fit, grid_width(plan->formats.layout, grid),
                      grid_height(plan->formats.layout, grid), &to_pixels, &to_source,
                      &patch->meshes[grid]))
            return false;
    }
    for (int row = 0; row < TONE_SIDE; row++) {
        double positions[TONE_SIDE][2];
        fit_row(fit, -0.5, row * TONE_SPACING - 0.5, TONE_SPACING, TONE_SIDE, positions);
        for (int column = 0; column < TONE_SIDE; column++)
            patch->radii[row * TONE_SIDE + column] =
                eye_radius(&plan->scene.eyes[patch->camera], positions[column]);
    }
    return true;
}

/* Moves every position to where its taps are picture; one without an answer follows another. */
static void settle_positions(const Plan *plan, int camera, int grid, Positions positions) {
    const Eye *eye = &plan->scene.eyes[camera];
    const int count = grid_samples(plan->formats.layout, grid);
    const double reach = tap_reach(plan, camera, grid);
    const double beyond = eye->map.wraps ? eye->map.width : 1;
    double last[2] = {eye->map.width / 2.0, eye->map.height / 2.0};
    for (int at = count - 1; at >= 0; at--)
        if (!isnan(positions[at][0]))
            memcpy(last, positions[at], sizeof last);
    for (int at = 0; at < count; at++) {
        if (!isnan(positions[at][0]))
            memcpy(last, positions[at], sizeof last);
        positions[at][0] = CLAMP(last[0], -beyond, eye->map.width - 1 + beyond);
        positions[at][1] = CLAMP(last[1], -1, eye->map.height);
        eye_pull_inside(eye, reach, positions[at]);
    }
}

static void map_grid(const Plan *plan, int grid, Positions positions, Patch *patch, i32 *map) {
    const Stretch stretch = position_to_grid(plan, patch->camera, grid);
    const int count = grid_samples(plan->formats.layout, grid);
    int low[2] = {INT_MAX, INT_MAX}, high[2] = {INT_MIN, INT_MIN};
    settle_positions(plan, patch->camera, grid, positions);
    for (int axis = 0; axis < 2; axis++)
        for (int at = 0; at < count; at++) {
            const double sample = positions[at][axis] * stretch.scale[axis] + stretch.offset[axis];
            const i32 fixed = (i32)floor(sample * PHASES + 0.5);
            map[grid * 2 * TILE_PIXELS + axis * count + at] = fixed;
            low[axis] = MIN(low[axis], fixed >> PHASE_BITS);
            high[axis] = MAX(high[axis], fixed >> PHASE_BITS);
        }
    patch->meshes[grid] =
        (Mesh){.source = {low[0], low[1], high[0] - low[0] + 1, high[1] - low[1] + 1}};
    for (int point = 0; point < TONE_POINTS && !grid; point++) {
        const int i = MIN(point % TONE_SIDE * TONE_SPACING, TILE - 1);
        const int j = MIN(point / TONE_SIDE * TONE_SPACING, TILE - 1);
        patch->radii[point] = eye_radius(&plan->scene.eyes[patch->camera], positions[j * TILE + i]);
    }
}

/* A patch with a position for every sample. */
static Sight map_patch(const Plan *plan, Survey *survey, const Fit *fit, Patch *patch, Mask mask,
                       ByteVector *maps) {
    const Eye *eye = &plan->scene.eyes[patch->camera];
    const size_t bytes = map_words(plan->formats.layout) * sizeof(i32);
    Positions positions;
    find_positions(plan, eye, survey, fit, 0, positions);
    const Sight sight = mask_of(eye, positions, &survey->pixels, mask);
    patch->map = (i32)(maps->bytes / bytes);
    i32 *map = sight == SEES_NONE ? NULL : byte_vector_grow(maps, bytes);
    for (int grid = 0; map && grid < grid_count(plan); grid++) {
        if (grid)
            find_positions(plan, eye, survey, fit, grid, positions);
        map_grid(plan, grid, positions, patch, map);
    }
    return sight;
}

/* For a map that is too bent for a fit, but not so bent that it could leave its samples behind. */
static bool is_far_from_frame(const Eye *eye, double positions[FIT_SAMPLES][2]) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int sample = 0; sample < FIT_SAMPLES; sample++)
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = fmin(low[axis], positions[sample][axis]);
            high[axis] = fmax(high[axis], positions[sample][axis]);
        }
    const double slack = fmax(high[0] - low[0], high[1] - low[1]) / 4;
    for (int axis = 0; axis < 2; axis++) {
        low[axis] -= slack;
        high[axis] += slack;
    }
    return eye_sees_box(eye, low, high) == SEES_NONE;
}

static bool may_see(const Plan *plan, const Eye *eye, const Survey *survey) {
    const double angle = eye->map.cone_angle + 1.1 * survey->reach;
    if (eye->map.disabled)
        return false;
    return !plan->scene.is_rig || angle >= EXACT_PI ||
           vector_dot(eye->map.axis, survey->samples[FIT_MIDDLE]) > exact_cos(angle);
}

static Sight fit_patch(const Plan *plan, Survey *survey, const Fit *fit, Patch *patch, Mask mask,
                       ByteVector *maps) {
    const Eye *eye = &plan->scene.eyes[patch->camera];
    double low[2], high[2];
    fit_bounds(fit, low, high);
    const Sight sight = eye_sees_box(eye, low, high);
    if (sight == SEES_NONE)
        return sight;
    if (!is_clear_of_crop(plan, patch->camera, low, high) || !mesh_by_fit(plan, fit, patch))
        return map_patch(plan, survey, fit, patch, mask, maps);
    if (sight == SEES_ALL)
        return sight;
    Positions positions;
    find_positions(plan, eye, survey, fit, 0, positions);
    return mask_of(eye, positions, &survey->pixels, mask);
}

static Sight shape_patch(const Plan *plan, Survey *survey, Patch *patch, Mask mask,
                         ByteVector *maps) {
    const Eye *eye = &plan->scene.eyes[patch->camera];
    double samples[FIT_SAMPLES][2];
    int answered = 0;
    for (int sample = 0; sample < FIT_SAMPLES; sample++)
        answered += position_of(plan, eye, survey->samples[sample], samples[sample]);
    Fit fit;
    if (answered == FIT_SAMPLES && fit_samples(samples, eye->map.wraps ? eye->map.width : 0,
                                               fmin(eye->scale, eye->reduction) / 16, &fit))
        return fit_patch(plan, survey, &fit, patch, mask, maps);
    if (survey->reach < eye->map.cone_angle / 4 &&
        (!answered || (answered == FIT_SAMPLES && is_far_from_frame(eye, samples))))
        return SEES_NONE;
    return map_patch(plan, survey, NULL, patch, mask, maps);
}

void patch_plan(const Plan *plan, Survey *survey, int tile, int camera, PatchLists *lists) {
    if (!may_see(plan, &plan->scene.eyes[camera], survey))
        return;
    Patch patch = {.tile = tile, .camera = camera, .mask = NO_INDEX, .map = NO_INDEX};
    Mask mask = {0};
    const Sight sight = shape_patch(plan, survey, &patch, mask, &lists->maps);
    if (sight == SEES_NONE)
        return;
    if (sight == SEES_SOME) {
        patch.mask = (i32)(lists->masks.bytes / sizeof mask);
        byte_vector_append(&lists->masks, mask, sizeof mask);
    }
    reach_taps(plan, &patch);
    byte_vector_append(&lists->patches, &patch, sizeof patch);
}
