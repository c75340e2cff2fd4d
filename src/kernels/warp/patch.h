/* One camera's part in one tile: where its samples come from, and its blend weights and
 * low-frequency corrections there. This is the definition, shared by every device. */
#ifndef WEFT_KERNELS_WARP_PATCH_H
#define WEFT_KERNELS_WARP_PATCH_H

#include "kernels/tiles/plan.h"
#include "kernels/warp/compose_args.h"
#include "kernels/warp/sample.h"

typedef struct ComposeInputs {
    GLOBAL const u8 *frames;
    GLOBAL const WarpCamera *cameras;
    GLOBAL const Lens *lenses;
    GLOBAL const Tile *tiles;
    GLOBAL const Patch *patches;
    GLOBAL const Roi *weight_rois;
    GLOBAL const u8 *weights;
    GLOBAL const Roi *band_rois;
    GLOBAL const i16 *bands;
    GLOBAL const Bend *field;
} ComposeInputs;

/* A camera that contributes to a tile. In a crowded tile it has no patch of its own. */
typedef struct Contributor {
    GLOBAL const Tile *tile;
    GLOBAL const Patch *patch;
    GLOBAL const Lens *lens;
    GLOBAL const Bend *field;
    i32 camera, kind;
    Detail detail;
} Contributor;

/* Cameras first contribute by their weights, and then fill the pixels that are still uncovered. */
INLINE i32 contributor_count(const RenderArgs *args, GLOBAL const Tile *tile, i32 filling) {
    return tile->kind == TILE_CROWDED ? args->camera_count
           : filling                  ? tile->patch_count
                                      : tile->weighted_count;
}

INLINE Contributor slot_contributor(const RenderArgs *args, const ComposeInputs in, i32 index,
                                    i32 slot) {
    GLOBAL const Tile *tile = &in.tiles[index];
    GLOBAL const Patch *patch = &in.patches[(i64)slot * args->tile_count + index];
    const i32 camera = tile->cameras[slot];
    const Contributor found = {tile,   patch,       &in.lenses[camera], in.field,
                               camera, patch->kind, patch->detail};
    return found;
}

INLINE Contributor find_contributor(const RenderArgs *args, const ComposeInputs in, i32 index,
                                    i32 number) {
    GLOBAL const Tile *tile = &in.tiles[index];
    if (tile->kind != TILE_CROWDED)
        return slot_contributor(args, in, index, number);
    GLOBAL const Lens *lens = &in.lenses[number];
    Contributor found = {tile, in.patches, lens, in.field, number, PATCH_UNSEEN, {0, {0, 0}}};
    if (may_see(lens, tile->centre[0], tile->centre[1], tile->centre[2], tile->reach)) {
        found.kind = PATCH_EXACT;
        found.detail = choose_detail(args, tile, lens, FAR_POSITION, FAR_POSITION);
    }
    return found;
}

/* The mip level that the contributor reads. */
INLINE GLOBAL const WarpCamera *source_of(const RenderArgs *args, const ComposeInputs in,
                                          const Contributor *from) {
    return &in.cameras[(1 + from->detail.level) * args->camera_count + from->camera];
}

INLINE i32 tile_width(const SourceLayout layout, i32 chroma) {
    return chroma ? TILE >> layout.shift_x : TILE;
}

INLINE i32 tile_height(const SourceLayout layout, i32 chroma) {
    return chroma ? TILE >> layout.shift_y : TILE;
}

INLINE i32 tile_samples(const SourceLayout layout, i32 chroma) {
    return tile_width(layout, chroma) * tile_height(layout, chroma);
}

INLINE i32 mesh_origin(GLOBAL const Mesh *mesh, const Detail detail, i32 subsample, i32 axis) {
    return mesh->origin[axis] + subsample_side(detail, subsample, 0) * mesh->offsets[axis][0] +
           subsample_side(detail, subsample, 1) * mesh->offsets[axis][1];
}

/* A source coordinate, counted from the mesh's origin. */
INLINE i32 mesh_coordinate(GLOBAL const Mesh *mesh, i32 axis, u32 u, u32 v) {
    GLOBAL const u32 *terms = (GLOBAL const u32 *)mesh->terms[axis];
    const u32 fixed = terms[0] + v * (terms[3] + v * terms[6]);
    const u32 linear = terms[1] + v * (terms[4] + v * terms[7]);
    const u32 square = terms[2] + v * (terms[5] + v * terms[8]);
    return (i32)(fixed + u * (linear + u * square)) >> (MESH_BITS - PHASE_BITS);
}

/* Turns the tile's pixels into the camera's positions without the bend, in place. */
INLINE void pixels_to_rest(const Contributor *from, i32 count, Points *restrict points) {
    if (from->kind == PATCH_EXACT) {
        tile_pixels_to_rays(from->tile, count, points);
        rays_to_positions(from->lens, count, points);
        return;
    }
    apply_fit(from->patch->is_bent ? &from->patch->rest_fit : &from->patch->fit, count, points);
    if (from->kind == PATCH_FITTED)
        wrap_positions(from->lens, count, points);
}

/* The slow way to bent positions: an exact patch reads the field at each point, and a point that
 * would be bent into a mask stays where it is. */
NOINLINE void bend_each_point(const GridGeometry grid, const BendGeometry geometry,
                              const Contributor from, i32 count, Points *restrict points) {
    const bool is_exact = from.kind == PATCH_EXACT;
    const float margin = (from.lens->mask_margin + 1) * sample_size(from.detail);
    Points bent;
    EACH_POINT set_point(&bent, at, points->x[at], points->y[at], 0);
    pixels_to_rest(&from, count, points);
    if (is_exact) {
        pixels_to_grid(grid, from.tile, count, &bent);
        EACH_POINT {
            const Bend bend = bend_at(geometry, from.field, from.camera, bent.x[at], bent.y[at]);
            set_point(&bent, at, points->x[at] + bend.x, points->y[at] + bend.y, 0);
        }
    } else {
        apply_fit(&from.patch->fit, count, &bent);
    }
    wrap_positions(from.lens, count, &bent);
    EACH_POINT {
        if (!from.lens->mask_offset || !is_near_mask(from.lens, margin, bent.x[at], bent.y[at]))
            set_point(points, at, bent.x[at], bent.y[at], 0);
    }
}

/* Turns the tile's pixels into the positions that they show, in place. */
INLINE void pixels_to_positions(const RenderArgs *args, const Contributor *from, i32 count,
                                Points *restrict points) {
    const bool is_exact = from->kind == PATCH_EXACT, is_fitted = from->kind == PATCH_FITTED;
    if (is_exact ? args->field.scale > 0
                 : is_fitted && from->patch->is_bent && from->lens->mask_offset) {
        bend_each_point(args->grid, args->field, *from, count, points);
    } else if (is_exact) {
        pixels_to_rest(from, count, points);
    } else {
        apply_fit(&from->patch->fit, count, points);
        if (is_fitted)
            wrap_positions(from->lens, count, points);
    }
}

/* Leaves valid those of the tile's pixels that the camera sees. */
INLINE void find_seen_pixels(const Contributor *from, i32 count, Points *restrict points) {
    pixels_to_rest(from, count, points);
    keep_seen(from->lens, sample_size(from->detail), count, points);
}

/* For a patch without meshes: turns luma or chroma samples of the tile into source coordinates. */
INLINE void find_coordinates(const RenderArgs *args, const Contributor *from, i32 chroma,
                             i32 subsample, i32 count, Points *restrict points, i32 *restrict x,
                             i32 *restrict y) {
    const Detail detail = from->detail;
    const Affine to_pixels = samples_to_pixels(args, chroma);
    const Affine to_source = positions_to_source(args, from->lens, detail.level, chroma);
    const float u = (float)subsample_side(detail, subsample, 0) * detail.offsets[0];
    const float v = (float)subsample_side(detail, subsample, 1) * detail.offsets[1];
    EACH_POINT {
        points->x[at] = (points->x[at] + u) * to_pixels.scale[0] + to_pixels.offset[0];
        points->y[at] = (points->y[at] + v) * to_pixels.scale[1] + to_pixels.offset[1];
    }
    pixels_to_positions(args, from, count, points);
    pull_into_region(crop_region(from->lens, tap_reach(args, from->lens, detail.level, chroma)),
                     count, points);
    EACH_POINT {
        x[at] = real_round((points->x[at] * to_source.scale[0] + to_source.offset[0]) * PHASES);
        y[at] = real_round((points->y[at] * to_source.scale[1] + to_source.offset[1]) * PHASES);
    }
}

INLINE i32 cell_weight(const Level level, const Roi roi, GLOBAL const u8 *weights, i32 x, i32 y) {
    const i32 at = roi_index(level, roi, level.wraps ? x : iclamp(x, 0, level.width - 1),
                             iclamp(y, 0, level.height - 1));
    return at == NO_INDEX ? 0 : weights[at];
}

/* A camera's blend weight at a point of the grid, 0 to 255. */
INLINE i32 weight_at_point(const Level level, const Roi roi, GLOBAL const u8 *weights,
                           const GridPoint point) {
    const i32 whole = 1 << GRID_POINT_BITS, right = point.x & (whole - 1);
    const i32 down = point.y & (whole - 1);
    const i32 x = (point.x >> GRID_POINT_BITS) - 1, y = (point.y >> GRID_POINT_BITS) - 1;
    const i32 upper = cell_weight(level, roi, weights, x, y) * (whole - right) +
                      cell_weight(level, roi, weights, x + 1, y) * right;
    const i32 lower = cell_weight(level, roi, weights, x, y + 1) * (whole - right) +
                      cell_weight(level, roi, weights, x + 1, y + 1) * right;
    return (upper * (whole - down) + lower * down + whole * whole / 2) >> 2 * GRID_POINT_BITS;
}

/* A cell of level 1 is this many steps of a grid point wide. */
enum { BAND_CELL = 2 << GRID_POINT_BITS };

INLINE Level band_level(const RenderArgs *args) {
    const Level base = args->grid.level, level = {base.width >> 1, base.height >> 1, base.wraps};
    return level;
}

/* A camera that sees only between the grid's cells has no ROI, and so no bands. */
INLINE bool has_bands(const ComposeArgs *args, const ComposeInputs in, i32 camera) {
    return args->banded && in.band_rois[camera].box.height > 0;
}

/* The camera's low-frequency correction of each component at a point of the grid, halved. */
INLINE void bands_at_point(const ComposeArgs *args, const ComposeInputs in, i32 camera,
                           const GridPoint point, i32 sums[3]) {
    sums[0] = sums[1] = sums[2] = 512;
    if (has_bands(args, in, camera)) {
        const Level level = band_level(&args->render);
        const Roi roi = in.band_rois[camera];
        /* Level 1's cell -1 lies half a cell of level 0 before the grid points' origin. */
        const u32 x = (u32)point.x + BAND_CELL / 4, y = (u32)point.y + BAND_CELL / 4;
        const i32 across = (i32)(x % BAND_CELL), down = (i32)(y % BAND_CELL);
        UNROLL
        for (i32 tap = 0; tap < 4; tap++) {
            const i32 column = nearest_column(level, roi.box, (i32)(x / BAND_CELL) - 1 + tap % 2);
            const i32 row = nearest_row(roi.box, (i32)(y / BAND_CELL) - 1 + tap / 2);
            const i32 weight =
                (tap % 2 ? across : BAND_CELL - across) * (tap / 2 ? down : BAND_CELL - down);
            i32 cell[4];
            read_cell(in.bands, roi.first + row * roi.box.width + column, cell);
            UNROLL
            for (i32 field = 0; field < 3; field++)
                sums[field] += weight * cell[field];
        }
    }
    UNROLL
    for (i32 field = 0; field < 3; field++)
        sums[field] >>= 10;
}

/* How far a luma or chroma sample lies into its lattice cell, in half pixels. */
INLINE i32 lattice_phase(i32 index, i32 shift, i32 spacing) {
    return ((2 * index + 1) << shift) & (2 * spacing - 1);
}

#endif
