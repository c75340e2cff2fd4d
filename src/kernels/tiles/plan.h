/* Planning one tile: the definition, shared by every device. */
#ifndef WEFT_KERNELS_TILES_PLAN_H
#define WEFT_KERNELS_TILES_PLAN_H

#include "kernels/tiles/patch.h"

/* A tile remembers, of this many cameras, which ones see none of it. */
enum { REMEMBERED_CAMERAS = 64 };

typedef struct TilesData {
    GLOBAL Tile *tiles;
    GLOBAL Patch *patches;
    GLOBAL const Lens *lenses;
    GLOBAL const Roi *rois;
    GLOBAL const u8 *weights;
    GLOBAL const Bend *field;
    GLOBAL const u8 *absent;
} TilesData;

INLINE void locate_tile(const TilesArgs *args, i32 index, GLOBAL Tile *tile) {
    Face face = args->faces[0];
    UNROLL
    for (i32 other = 1; other < MOST_FACES; other++)
        if (other < args->face_count && index >= args->faces[other].first_tile)
            face = args->faces[other];
    const i32 columns = (face.pixels.width + TILE - 1) / TILE;
    const i32 left = (index - face.first_tile) % columns * TILE;
    const i32 top = (index - face.first_tile) / columns * TILE;
    const Box pixels = {face.pixels.x + left, face.pixels.y + top,
                        imin(TILE, face.pixels.width - left), imin(TILE, face.pixels.height - top)};
    face.view.origin[0] += (float)pixels.x;
    face.view.origin[1] += (float)pixels.y;
    tile->pixels = pixels;
    tile->view = face.view;
    if (args->shutter.is_rolling)
        tile->shutter = args->shutter;
    else
        tile->shutter.is_rolling = false;
}

INLINE bool is_outside_disc(GLOBAL const ViewGeometry *view) {
    const float x = real_clamp(0, view->origin[0], view->origin[0] + TILE) * view->scale[0];
    const float y = real_clamp(0, view->origin[1], view->origin[1] + TILE) * view->scale[1];
    return x * x + y * y > disc_radius(view->projection) * disc_radius(view->projection);
}

/* Finds the cone that holds the tile's rays, and the angle between them. */
INLINE void bound_rays(const Points *rays, GLOBAL Tile *tile) {
    const float x = rays->x[FIT_MIDDLE], y = rays->y[FIT_MIDDLE], z = rays->z[FIT_MIDDLE];
    RealBits largest = {0};
    VECTORIZE
    for (i32 at = 0; at < FIT_SAMPLES; at++) {
        const float dx = rays->x[at] - x, dy = rays->y[at] - y, dz = rays->z[at] - z;
        const RealBits squared = {dx * dx + dy * dy + dz * dz};
        largest.bits = imax(largest.bits, squared.bits);
    }
    const float farthest = largest.real;
    tile->centre[0] = x;
    tile->centre[1] = y;
    tile->centre[2] = z;
    /* The margin is for the rays between the samples. A very coarse tile may hold any ray. */
    tile->reach = real_sqrt(farthest) * (farthest > 0.5f ? 3.0f : 1.1f) + RAY_NOISE;
    if (is_outside_disc(&tile->view))
        tile->reach = -FAR_POSITION;
    UNROLL
    for (i32 axis = 0; axis < 2; axis++)
        tile->steps[axis] = real_max(sample_pitch(rays, axis, true), tile->view.scale[axis]);
}

/* The fit counts only if the map is smooth. */
INLINE Box cells_under(const GridGeometry grid, const Points *samples, const Fit *fit,
                       bool is_smooth) {
    const float width = (float)grid.level.width, height = (float)grid.level.height;
    float low[2], high[2];
    UNROLL
    for (i32 axis = 0; axis < 2; axis++) {
        const float middle = fit->base[axis] + fit->terms[axis][0], extent = fit_extent(fit, axis);
        low[axis] = middle - extent;
        high[axis] = middle + extent;
    }
    if (!is_smooth)
        bound_samples(samples, low, high);
    /* Half a cell is for interpolating the weights, and the rest for the half pixel outside the
     * samples. Near a pole the samples bound the tile badly. */
    const float rows = high[1] - low[1];
    const float margin =
        is_smooth ? 0.5f + real_max(high[0] - low[0], rows) * (0.5f / TILE) : 1 + 0.25f * rows;
    const i32 top = real_floor(real_clamp(low[1] - margin, 0, height - 1));
    const i32 bottom = real_floor(real_clamp(high[1] + margin, 0, height - 1));
    const bool is_wide = grid.period > 0 && high[0] - low[0] > 0.25f * grid.period;
    const float first = grid.level.wraps ? -width : 0, last = grid.level.wraps ? 2 * width : width;
    i32 left = real_floor(real_clamp(low[0] - margin, first, last - 1));
    i32 right = real_floor(real_clamp(high[0] + margin, first, last - 1));
    if (is_wide || right - left >= grid.level.width) {
        left = 0;
        right = grid.level.width - 1;
    }
    const Box cells = {left < 0 ? left + grid.level.width : left, top, right - left + 1,
                       bottom - top + 1};
    return cells;
}

INLINE void find_candidates(const RenderArgs *args, GLOBAL const Lens *lenses, GLOBAL Tile *tile) {
    u64 unseen = 0;
    for (i32 camera = 0; camera < imin(args->camera_count, REMEMBERED_CAMERAS); camera++)
        unseen |= (u64)!may_see(&lenses[camera], tile->centre[0], tile->centre[1], tile->centre[2],
                                tile->reach)
                  << camera;
    tile->unseen = unseen;
    UNROLL
    for (i32 slot = 0; slot < TILE_SLOTS; slot++)
        tile->cameras[slot] = NO_INDEX;
}

INLINE void fit_grid(const GridGeometry grid, Points *samples, GLOBAL Tile *tile) {
    const float noise = grid.on_sphere ? RAY_NOISE * grid.scale[0] : 0;
    Fit fit;
    const bool fits = fit_samples(samples, grid.period, FIT_TOLERANCE + noise, &fit);
    tile->has_grid_fit = fits;
    tile->grid_fit = fit;
    tile->cells = cells_under(grid, samples, &fit, fits);
}

/* Works out all that depends on the view but not on which cameras are needed, for `count` tiles
 * from number `first` on. Each step is one long chain of arithmetic, so it is done for all the
 * tiles in turn, which lets a CPU overlap the chains. `grid_samples` is scratch space. */
INLINE void survey_tiles(const TilesArgs *args, GLOBAL const Lens *lenses, i32 first, i32 count,
                         GLOBAL Tile *tiles, Points *rays, Points *grid_samples) {
    for (i32 at = 0; at < count; at++)
        locate_tile(args, first + at, &tiles[at]);
    for (i32 at = 0; at < count; at++)
        fit_sample_rays(&tiles[at], &rays[at]);
    for (i32 at = 0; at < count; at++) {
        copy_fit_samples(&rays[at], &grid_samples[at]);
        rays_to_grid(args->render.grid, FIT_SAMPLES, &grid_samples[at]);
    }
    for (i32 at = 0; at < count; at++) {
        bound_rays(&rays[at], &tiles[at]);
        find_candidates(&args->render, lenses, &tiles[at]);
    }
    for (i32 at = 0; at < count; at++)
        fit_grid(args->render.grid, &grid_samples[at], &tiles[at]);
}

INLINE bool is_candidate(GLOBAL const Tile *tile, GLOBAL const Lens *lenses, i32 camera) {
    if (camera < REMEMBERED_CAMERAS)
        return !(tile->unseen >> camera & 1);
    return may_see(&lenses[camera], tile->centre[0], tile->centre[1], tile->centre[2], tile->reach);
}

/* Eight loads at a time do not wait for each other. The last byte pads the last eight. */
INLINE bool any_byte(GLOBAL const u8 *bytes, i32 count) {
#ifdef VECTOR_BYTES
    u32 words = 0, word;
    for (i32 first = 0; first < count && count >= 4; first += 4) {
        memcpy(&word, bytes + imin(first, count - 4), sizeof word);
        words |= word;
    }
    if (count >= 4)
        return words;
#endif
    u8 any = 0;
    for (i32 first = 0; first < count; first += 8) {
        UNROLL
        for (i32 at = 0; at < 8; at++)
            any |= bytes[imin(first + at, count - 1)];
    }
    return any;
}

/* Whether the camera has a blend weight in any of the cells. */
INLINE bool has_weight(const Level level, const Roi roi, GLOBAL const u8 *weights,
                       const Box cells) {
    const i32 top = imax(cells.y - roi.box.y, 0);
    const i32 bottom = imin(cells.y + cells.height - roi.box.y, roi.box.height);
    /* On a grid that wraps, the cells may meet the camera's region at both of its ends. */
    i32 start = roi_column(level, roi.box, cells.x);
    for (i32 turn = 0; turn <= level.wraps; turn++, start -= level.width) {
        const i32 left = imax(start, 0), right = imin(start + cells.width, roi.box.width);
        for (i32 row = top; row < bottom && left < right; row++) {
            GLOBAL const u8 *line = weights + roi.first + row * roi.box.width;
            /* Most tiles lie within one camera's share, where the first cell settles it. */
            if (line[left] || any_byte(line + left, right - left))
                return true;
        }
    }
    return false;
}

/* A camera that is a tile's only candidate gets all that it sees, whatever its weights are. */
INLINE bool has_one_candidate(const RenderArgs *args, GLOBAL const Tile *tile) {
    if (args->camera_count >= REMEMBERED_CAMERAS)
        return false;
    const u64 candidates = ~tile->unseen & (((u64)1 << args->camera_count) - 1);
    return !(candidates & (candidates - 1));
}

/* Lists the cameras that have weights in the tile. Unless one of those sees all of it, the other
 * cameras that see any of it follow. A patch is fitted only if its slot does not hold it yet.
 * `rays` are the survey's if the view is new, and otherwise scratch space. */
INLINE void plan_tile(const TilesArgs *args, const TilesData data, i32 index, Points *rays) {
    const RenderArgs *render = &args->render;
    GLOBAL Tile *tile = &data.tiles[index];
    const bool is_weighted = args->only_camera == NO_INDEX && !has_one_candidate(render, tile);
    bool has_rays = args->is_new_view, is_covered = false;
    i32 count = 0;
    tile->weighted_count = 0;
    for (i32 filling = !is_weighted; filling < 2; filling++) {
        for (i32 camera = 0; camera < render->camera_count && !(filling && is_covered); camera++) {
            if (!is_candidate(tile, data.lenses, camera) || data.absent[camera] ||
                (args->only_camera != NO_INDEX && camera != args->only_camera) ||
                (is_weighted && filling == has_weight(render->grid.level, data.rois[camera],
                                                      data.weights, tile->cells)))
                continue;
            GLOBAL Patch *patch =
                count < TILE_SLOTS ? &data.patches[(i64)count * render->tile_count + index] : 0;
            if (!patch || tile->cameras[count] != camera) {
                if (!has_rays)
                    fit_sample_rays(tile, rays);
                has_rays = true;
                if (fit_patch(render, tile, &data.lenses[camera], rays, patch) == PATCH_UNSEEN) {
                    tile->unseen |= camera < REMEMBERED_CAMERAS ? (u64)1 << camera : 0;
                    continue;
                }
                if (!patch) {
                    tile->kind = TILE_CROWDED;
                    return;
                }
                tile->cameras[count] = camera;
            }
            is_covered |= patch->rest_kind == PATCH_MESH;
            count++;
        }
        if (!filling)
            tile->weighted_count = count;
    }
    tile->patch_count = count;
    NO_UNROLL
    for (i32 slot = 0; slot < count && render->field.scale > 0; slot++)
        bend_patch(args, data.field, tile, &data.lenses[tile->cameras[slot]], tile->cameras[slot],
                   &data.patches[(i64)slot * render->tile_count + index]);
    bool has_meshes = count && tile->has_grid_fit;
    for (i32 slot = 0; slot < count; slot++)
        has_meshes &= data.patches[(i64)slot * render->tile_count + index].inside != 0;
    tile->kind = !has_meshes ? TILE_MIXED : count == 1 ? TILE_SINGLE : TILE_SEAM;
}

#endif
