/* From the canvas to the patches' lattices: the definition, shared by C and the GPU. */
#ifndef WEFT_KERNELS_BANDS_LATTICE_H
#define WEFT_KERNELS_BANDS_LATTICE_H

#include "kernels/bands/pyramid.h"
#include "kernels/warp/shade.h"

/* On a GPU, a row of threads serves each patch. */
enum { PATCH_LANES = 32, PATCHES_A_BLOCK = 8 };

typedef struct LatticeData {
    GLOBAL const Tile *tiles;
    GLOBAL const Patch *patches;
    GLOBAL const Place *places;
    GLOBAL const Window *windows;
    GLOBAL const u8 *field;
    GLOBAL Shares *shares;
    GLOBAL const WarpCamera *cameras;
    GLOBAL Tones *tones;
} LatticeData;

INLINE i32 weight_at(const Level level, const Window window, GLOBAL const u8 *weights, i32 x,
                     i32 y) {
    const i32 at = window_index(level, window, level.wraps ? x : iclamp(x, 0, level.width - 1),
                                iclamp(y, 0, level.height - 1));
    return at == NO_INDEX ? 0 : weights[at];
}

INLINE i32 share_point(const LatticeArgs args, const LatticeData data, GLOBAL const Patch *patch,
                       i32 point) {
    if (args.only_camera != NO_INDEX)
        return args.only_camera == patch->camera ? 255 : 0;
    const Window window = data.windows[patch->camera];
    const Place place = data.places[(i64)patch->tile * SHARE_POINTS + point];
    const i32 whole = 1 << PLACE_BITS, right = place.x % whole, down = place.y % whole;
    const i32 x = place.x / whole - 1, y = place.y / whole - 1;
    const i32 upper = weight_at(args.level, window, data.field, x, y) * (whole - right) +
                      weight_at(args.level, window, data.field, x + 1, y) * right;
    const i32 lower = weight_at(args.level, window, data.field, x, y + 1) * (whole - right) +
                      weight_at(args.level, window, data.field, x + 1, y + 1) * right;
    return (upper * (whole - down) + lower * down + whole * whole / 2) >> 2 * PLACE_BITS;
}

INLINE u8 presence_of(const LatticeArgs args, bool any_share) {
    return any_share ? PRESENT : args.only_camera == NO_INDEX ? ABSENT : HIDDEN;
}

/* Whether any pixel of the tile could come from this patch. */
INLINE bool needs_tones(const LatticeData data, i32 index) {
    if (data.shares[index].presence != ABSENT)
        return data.shares[index].presence == PRESENT;
    GLOBAL const Tile *tile = &data.tiles[data.patches[index].tile];
    for (i32 other = tile->first_patch; other < tile->first_patch + tile->patch_count; other++)
        if (data.shares[other].presence == PRESENT && data.patches[other].mask == NO_INDEX)
            return false;
    return true;
}

/* The four cells of level 1 round a tone point, and their weights, which total 1024. */
typedef struct ToneTaps {
    i32 at[4], weights[4];
} ToneTaps;

INLINE ToneTaps tone_taps(const Level level, const Window window, GLOBAL const Place *places,
                          i32 column, i32 row) {
    const Place place = places[(row * SHARE_SIDE + column) * (TONE_SPACING / SHARE_SPACING)];
    /* Level 1's cell -1 lies half a cell of level 0 before the places' origin. */
    const i32 whole = 2 << PLACE_BITS, x = place.x + whole / 4, y = place.y + whole / 4;
    const i32 left = nearest_column(level, window.box, x / whole - 1);
    const i32 right = nearest_column(level, window.box, x / whole);
    const i32 upper = window.first + nearest_row(window.box, y / whole - 1) * window.box.width;
    const i32 lower = window.first + nearest_row(window.box, y / whole) * window.box.width;
    const i32 across = x % whole, down = y % whole;
    const ToneTaps taps = {{upper + left, upper + right, lower + left, lower + right},
                           {(whole - across) * (whole - down), across * (whole - down),
                            (whole - across) * down, across * down}};
    return taps;
}

INLINE void tone_point(const LatticeArgs args, const LatticeData data, i32 index, i32 point) {
    GLOBAL const Patch *patch = &data.patches[index];
    GLOBAL i16 *tone = data.tones[index].points[point];
    i32 sums[3] = {512, 512, 512};
    if (args.banded) {
        const ToneTaps taps = tone_taps(args.level, data.windows[patch->camera],
                                        data.places + (i64)patch->tile * SHARE_POINTS,
                                        point % TONE_SIDE, point / TONE_SIDE);
        UNROLL
        for (i32 tap = 0; tap < 4; tap++)
            for (i32 field = 0; field < 3; field++)
                sums[field] += taps.weights[tap] *
                               ((GLOBAL const i16 *)data.field)[4 * (i64)taps.at[tap] + field];
    }
    for (i32 field = 0; field < 3; field++)
        tone[field] = (i16)(sums[field] >> 10);
    tone[TONE_GAIN] = (i16)gain_at(&data.cameras[patch->camera], patch->radii[point]);
}

#endif
