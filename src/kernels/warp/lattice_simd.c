/* Taking a camera's blend weights and corrections from the grid, on a tile's lattices. */
#include "kernels/warp/interleave.h"

#include "kernels/warp/tile_simd.h"

_Static_assert(CORRECTION_POINTS <= (int)POINT_BATCH, "the corrections are found in one batch");

/* Sets a batch to the points of a lattice from number `first` on. The last point pads it. */
INLINE void lattice_batch(i32 side, i32 first, Points *restrict points) {
    const i32 spacing = TILE / (side - 1);
#pragma GCC unroll 32
    for (i32 at = 0; at < POINT_BATCH; at++) {
        const i32 point = imin(first + at, side * side - 1), row = point / side;
        points->x[at] = (float)(point % side * spacing) - 0.5f;
        points->y[at] = (float)(row * spacing) - 0.5f;
    }
}

INLINE void find_grid_points(const RenderArgs *args, const Tile *tile, i32 side, i32 first,
                             i32 *restrict x, i32 *restrict y) {
    const Level level = args->grid.level;
    Points points;
    lattice_batch(side, first, &points);
    pixels_to_grid(args->grid, tile, POINT_BATCH, &points);
    for (i32 at = 0; at < POINT_BATCH; at++) {
        const GridPoint point = grid_point(level, points.x[at], points.y[at]);
        x[first + at] = point.x;
        y[first + at] = point.y;
    }
}

void find_lattice(const RenderArgs *args, const Tile *tile, Lattice *lattice) {
#pragma GCC unroll 3
    for (i32 first = 0; first < WEIGHT_POINTS; first += POINT_BATCH)
        find_grid_points(args, tile, WEIGHT_SIDE, first, lattice->x, lattice->y);
}

/* For each point of a batch: the upper left of its four cells, or NO_INDEX at the ROI's edge, and
 * the bilinear factors of its upper and its lower two cells, in pairs of words. */
typedef struct Corners {
    i32 cells[POINT_BATCH], upper[POINT_BATCH], lower[POINT_BATCH];
} Corners;

/* A cell is `whole` steps wide, and points are first moved by `shift` steps. This has no branches,
 * so that it becomes vector code. */
INLINE void find_corners(const Level level, const Box box, u32 whole, u32 shift, const i32 *xs,
                         const i32 *ys, Corners *restrict corners) {
    const i32 turn = level.wraps ? level.width : 0;
    for (i32 at = 0; at < POINT_BATCH; at++) {
        const u32 x = (u32)xs[at] + shift, y = (u32)ys[at] + shift;
        const i32 top = (i32)(y / whole) - 1 - box.y;
        i32 left = (i32)(x / whole) - 1 - box.x;
        left += left >> 31 & turn;
        const i32 outside = (left | top | (box.width - 2 - left) | (box.height - 2 - top)) >> 31;
        const u32 across = x % whole, down = y % whole, pair = (whole - across) | across << 16;
        corners->cells[at] = (top * box.width + left) | outside;
        corners->upper[at] = (i32)(pair * (whole - down));
        corners->lower[at] = (i32)(pair * down);
    }
}

INLINE i32 mix_bytes(const u8 *pair, i32 factors) {
    return pair[0] * (factors & 0xffff) + pair[1] * (factors >> 16);
}

/* Returns whether any of the weights is not 0. */
static bool weigh_lattice(const Level level, const Roi roi, const u8 *cells, const Lattice *lattice,
                          i32 *weights) {
    const i32 whole = 1 << GRID_POINT_BITS;
    i32 any = 0;
    for (i32 first = 0; first < WEIGHT_POINTS; first += POINT_BATCH) {
        const i32 *x = lattice->x + first, *y = lattice->y + first;
        Corners corners;
        find_corners(level, roi.box, whole, 0, x, y, &corners);
        for (i32 at = 0; at < imin(POINT_BATCH, WEIGHT_POINTS - first); at++) {
            if (corners.cells[at] == NO_INDEX) {
                weights[first + at] = weight_at_point(level, roi, cells, (GridPoint){x[at], y[at]});
            } else {
                const u8 *upper = cells + roi.first + corners.cells[at];
                weights[first + at] =
                    (mix_bytes(upper, corners.upper[at]) +
                     mix_bytes(upper + roi.box.width, corners.lower[at]) + whole * whole / 2) >>
                    2 * GRID_POINT_BITS;
            }
            any |= weights[first + at];
        }
    }
    return any;
}

bool find_weights(const RenderArgs *args, const ComposeInputs *in, i32 camera,
                  const Lattice *lattice, i32 *weights) {
    const i32 whole = 2 * WEIGHT_SPACING;
    i32 points[WEIGHT_POINTS];
    if (!weigh_lattice(args->grid.level, in->weight_rois[camera], in->weights, lattice, points))
        return false;
    _Alignas(64) i32 rows[WEIGHT_SIDE][TILE];
    for (i32 row = 0; row < WEIGHT_SIDE; row++)
        for (i32 cell = 0; cell < WEIGHT_SIDE - 1; cell++) {
            const i32 left = points[row * WEIGHT_SIDE + cell];
            const i32 change = points[row * WEIGHT_SIDE + cell + 1] - left;
            for (i32 i = 0; i < WEIGHT_SPACING; i++)
                rows[row][cell * WEIGHT_SPACING + i] = left * whole + change * (2 * i + 1);
        }
    for (i32 row = 0; row < WEIGHT_SIDE - 1; row++)
        for (i32 left = 0; left < TILE; left += LANES32) {
            const vi32 upper = load_i32(&rows[row][left]);
            const vi32 change = load_i32(&rows[row + 1][left]) - upper;
            for (i32 j = 0; j < WEIGHT_SPACING; j++)
                vstore(weights + (row * WEIGHT_SPACING + j) * TILE + left,
                       upper * whole + change * (2 * j + 1));
        }
    return true;
}

/* Whether all cells that the tile's bands come from are 0, as they are far from every seam. It may
 * say no where it cannot tell quickly. */
static bool bands_are_zero(const ComposeInputs *in, const Contributor *from) {
    enum { MOST_CELLS = 8 };
    const Roi roi = in->band_rois[from->camera];
    const Box cells = from->tile->cells;
    /* One more cell on each side covers the rounding of the lattice's points. */
    const i32 left = (cells.x >> 1) - 1 - roi.box.x, top = (cells.y >> 1) - 1 - roi.box.y;
    const i32 right = ((cells.x + cells.width + 1) >> 1) - roi.box.x;
    const i32 bottom = ((cells.y + cells.height + 1) >> 1) - roi.box.y;
    if (!from->tile->has_grid_fit || imax(cells.width, cells.height) > MOST_CELLS ||
        !roi_has(roi.box, left, top) || !roi_has(roi.box, right, bottom))
        return false;
    for (i32 row = top; row <= bottom; row++) {
        const u64 *line = (const u64 *)in->bands + roi.first + row * roi.box.width;
        u64 any = 0;
        VECTORIZE
        for (i32 column = left; column <= right; column++)
            any |= line[column];
        /* The fourth word is the confidence. */
        if (any << 16)
            return false;
    }
    return true;
}

static void find_bands(const ComposeArgs *args, const ComposeInputs *in, const Contributor *from,
                       WordBatch *bands) {
    const Roi roi = in->band_rois[from->camera];
    i32 x[POINT_BATCH], y[POINT_BATCH];
    Corners corners;
    find_grid_points(&args->render, from->tile, CORRECTION_SIDE, 0, x, y);
    find_corners(band_level(&args->render), roi.box, BAND_CELL, BAND_CELL / 4, x, y, &corners);
    for (i32 at = 0; at < CORRECTION_POINTS; at++) {
        if (corners.cells[at] == NO_INDEX) {
            i32 sums[3];
            bands_at_point(args, *in, from->camera, (GridPoint){x[at], y[at]}, sums);
            store_words(bands, at, (Quad){sums[0], sums[1], sums[2], 0});
            continue;
        }
        const i16 *upper = in->bands + 4 * (i64)(roi.first + corners.cells[at]);
        store_words(bands, at,
                    (quad_mix(upper, corners.upper[at]) +
                     quad_mix(upper + 4 * (i64)roi.box.width, corners.lower[at]) + 512) >>
                        10);
    }
}

static void find_levels(const CameraColor *camera, const Lens *lens, const Points *positions,
                        i32 *levels) {
    const float inverse_width = real_inverse((float)lens->width);
    const float inverse_height = real_inverse((float)lens->height);
    i32 x[POINT_BATCH], y[POINT_BATCH];
    for (i32 at = 0; at < POINT_BATCH; at++) {
        x[at] = level_place(positions->x[at], inverse_width);
        y[at] = level_place(positions->y[at], inverse_height);
    }
    for (i32 at = 0; at < CORRECTION_POINTS; at++)
        levels[at] = level_at(camera, x[at], y[at]);
}

static void find_gains(const RenderArgs *args, const CameraColor *camera, const Contributor *from,
                       Corrections *corrections) {
    i32 radii[POINT_BATCH];
    Points positions;
    GainBatch gains;
    clear_gains(&gains);
    lattice_batch(CORRECTION_SIDE, 0, &positions);
    pixels_to_positions(args, from, POINT_BATCH, &positions);
    for (i32 at = 0; at < POINT_BATCH; at++)
        radii[at] = vignette_radius(from->lens, positions.x[at], positions.y[at]);
    for (i32 at = 0; at < CORRECTION_POINTS; at++)
        look_up_radial(camera, radii[at], at, &gains);
    if (camera->has_levels)
        find_levels(camera, from->lens, &positions, gains.levels);
    find_batch_gains(camera, &gains, corrections->fields);
}

void find_corrections(const ComposeArgs *args, const ComposeInputs *in, const Contributor *from,
                      Corrections *corrections) {
    const CameraColor *camera = &in->cameras[from->camera].color;
    corrections->has_bands = has_bands(args, *in, from->camera) && !bands_are_zero(in, from);
    WordBatch bands;
    clear_words(&bands);
    if (corrections->has_bands)
        find_bands(args, in, from, &bands);
    /* Even gains serve all of a camera's tiles in turn. */
    if (!camera->is_plain && corrections->even_camera != camera) {
        corrections->even_camera = has_even_gains(camera) ? camera : NULL;
        if (corrections->even_camera)
            find_even_gains(camera, corrections->fields);
        else
            find_gains(&args->render, camera, from, corrections);
    }
    for (i32 first = 0; first < POINT_BATCH; first += LANES32)
        EACH_BAND vstore(corrections->fields[FIELD_BANDS + band] + first,
                         to_floats(2 * load_words(&bands, band, first)));
}
