/* Which pixels of a tile the cameras see: the definition, shared by every device. It asks the
 * patches what composing asks them, so the two agree at every pixel. */
#ifndef WEFT_KERNELS_FILL_COVERAGE_H
#define WEFT_KERNELS_FILL_COVERAGE_H

#include "kernels/fill/args.h"
#include "kernels/warp/patch.h"

INLINE void row_points(i32 y, Points *points) {
    for (i32 x = 0; x < TILE; x++)
        set_point(points, x, (float)x, (float)y, 0);
}

INLINE u32 valid_bits(const Points *points) {
    u32 bits = 0;
    for (i32 x = 0; x < TILE; x++)
        bits |= (u32)(points->valid[x] != 0) << x;
    return bits;
}

/* Every projection's range is convex, so the tile's corners settle this. */
INLINE bool is_in_range(GLOBAL const Tile *tile) {
    Points corners;
    for (i32 at = 0; at < 4; at++)
        set_point(&corners, at, (float)(at % 2 * TILE), (float)((at >> 1) * TILE), 0);
    pixels_to_rays(&tile->view, 4, &corners);
    return corners.valid[0] && corners.valid[1] && corners.valid[2] && corners.valid[3];
}

INLINE u32 seen_in_row(const RenderArgs *args, const ComposeInputs in, i32 index, i32 y) {
    const i32 count = contributor_count(args, &in.tiles[index], true);
    u32 seen = 0;
    NO_UNROLL
    for (i32 number = 0; number < count && ~seen; number++) {
        const Contributor from = find_contributor(args, in, index, number);
        if (from.kind == PATCH_MESH)
            return ~0u;
        if (from.kind == PATCH_UNSEEN)
            continue;
        Points points;
        row_points(y, &points);
        find_seen_pixels(&from, TILE, &points);
        seen |= valid_bits(&points);
    }
    return seen;
}

INLINE bool has_mesh(const RenderArgs *args, const ComposeInputs in, i32 index) {
    GLOBAL const Tile *tile = &in.tiles[index];
    for (i32 slot = 0; tile->kind != TILE_CROWDED && slot < tile->patch_count; slot++)
        if (slot_contributor(args, in, index, slot).kind == PATCH_MESH)
            return true;
    return false;
}

/* Finds the coverage of `count` rows of a tile, from row `top` on. */
INLINE void cover_rows(const RenderArgs *args, const ComposeInputs in, i32 index, i32 top,
                       i32 count, GLOBAL TileCoverage *found) {
    GLOBAL const Tile *tile = &in.tiles[index];
    const bool is_whole = has_mesh(args, in, index), is_inside = is_whole || is_in_range(tile);
    for (i32 y = top; y < top + count; y++) {
        const u32 pixels = y < tile->pixels.height ? ~0u >> (TILE - tile->pixels.width) : 0;
        const u32 seen = is_whole || !pixels ? pixels : pixels & seen_in_row(args, in, index, y);
        u32 gaps = pixels & ~seen;
        if (gaps && !is_inside) {
            Points points;
            row_points(y, &points);
            pixels_to_rays(&tile->view, TILE, &points);
            gaps &= valid_bits(&points);
        }
        found->seen[y] = seen;
        found->gaps[y] = gaps;
    }
}

#endif
