#include "kernels/bands/cpu.h"
#include "kernels/bands/quad.h"

enum { VARIED = -1 };

/* The weight that the camera has in every one of the tile's cells, or VARIED. */
static i32 even_weight(const Level level, const Window window, const u8 *weights, const Box cells) {
    const i32 left = window_column(level, window.box, cells.x), top = cells.y - window.box.y;
    i32 any = 0, all = 255;
    if (window_has(window.box, left, top) &&
        window_has(window.box, left + cells.width - 1, top + cells.height - 1)) {
        for (i32 row = top; row < top + cells.height; row++) {
            const u8 *line = weights + window.first + row * window.box.width + left;
            for (i32 column = 0; column < cells.width; column++) {
                any |= line[column];
                all &= line[column];
            }
        }
    } else {
        for (i32 y = cells.y; y < cells.y + cells.height; y++)
            for (i32 x = cells.x; x < cells.x + cells.width; x++) {
                const i32 weight = weight_at(level, window, weights, x, y);
                any |= weight;
                all &= weight;
            }
    }
    return any == all ? any : VARIED;
}

void SIMD_NAME(patch_shares)(const KernelCall *call, int job) {
    const LatticeArgs args = *(const LatticeArgs *)call->args;
    const LatticeData data = lattice_data(call->buffers);
    for (i32 at = job * PATCHES_A_JOB; at < imin((job + 1) * PATCHES_A_JOB, args.patch_count);
         at++) {
        const Patch *patch = &data.patches[at];
        Shares *shares = &data.shares[at];
        i32 any = args.only_camera != NO_INDEX
                      ? share_point(args, data, patch, 0)
                      : even_weight(args.level, data.windows[patch->camera], data.field,
                                    data.tiles[patch->tile].cells);
        if (any != VARIED) {
            memset(shares->points, any, sizeof shares->points);
        } else {
            any = 0;
            for (i32 point = 0; point < SHARE_POINTS; point++)
                any |= shares->points[point] = (u8)share_point(args, data, patch, point);
        }
        shares->presence = presence_of(args, any);
    }
}

enum { POINT_ROOM = 32 };

/* For each tone point: its upper left cell, or NO_INDEX at the window's edge, and the weights of
 * its upper and its lower two cells, in pairs of words. */
typedef struct Corners {
    i32 cells[POINT_ROOM], upper[POINT_ROOM], lower[POINT_ROOM];
} Corners;

/* Written without branches, so that it becomes vector code. */
INLINE void find_corners(const Level level, const Box box, const u32 places[POINT_ROOM],
                         Corners *corners) {
    const i32 whole = 2 << PLACE_BITS, turn = level.wraps ? level.width : 0;
    for (i32 point = 0; point < POINT_ROOM; point++) {
        const u32 x = (places[point] & 65535) + whole / 4u, y = (places[point] >> 16) + whole / 4u;
        const i32 top = (i32)(y / whole) - 1 - box.y;
        i32 left = (i32)(x / whole) - 1 - box.x;
        left += left >> 31 & turn;
        const i32 outside = (left | top | (box.width - 2 - left) | (box.height - 2 - top)) >> 31;
        const i32 across = (i32)(x % whole), down = (i32)(y % whole);
        const i32 pair = (whole - across) | across << 16;
        corners->cells[point] = (top * box.width + left) | outside;
        corners->upper[point] = pair * (whole - down);
        corners->lower[point] = pair * down;
    }
}

static void banded_tones(const LatticeArgs *args, const LatticeData *data, i32 index) {
    const Patch *patch = &data->patches[index];
    const Window window = data->windows[patch->camera];
    const Place *lattice = data->places + (i64)patch->tile * SHARE_POINTS;
    const WarpCamera *camera = &data->cameras[patch->camera];
    const i16 *cells = (const i16 *)data->field + 4 * (i64)window.first;
    i16(*tones)[4] = data->tones[index].points;
    u32 places[POINT_ROOM] = {0};
#pragma GCC unroll 25
    for (i32 point = 0; point < TONE_POINTS; point++) {
        const Place place = lattice[(point / TONE_SIDE * SHARE_SIDE + point % TONE_SIDE) *
                                    (TONE_SPACING / SHARE_SPACING)];
        places[point] = place.x | (u32)place.y << 16;
    }
    Corners corners;
    find_corners(args->level, window.box, places, &corners);
    for (i32 point = 0; point < TONE_POINTS; point++) {
        if (corners.cells[point] == NO_INDEX) {
            tone_point(*args, *data, index, point);
            continue;
        }
        const i16 *upper = cells + 4 * (i64)corners.cells[point];
        quad_store(tones[point],
                   (quad_mix(upper, corners.upper[point]) +
                    quad_mix(upper + 4 * (i64)window.box.width, corners.lower[point]) + 512) >>
                       10);
        tones[point][TONE_GAIN] = (i16)gain_at(camera, patch->radii[point]);
    }
}

void SIMD_NAME(patch_tones)(const KernelCall *call, int job) {
    const LatticeArgs args = *(const LatticeArgs *)call->args;
    const LatticeData data = lattice_data(call->buffers);
    if (!args.banded) {
        patch_tones_scalar(call, job);
        return;
    }
    for (i32 at = job * PATCHES_A_JOB; at < imin((job + 1) * PATCHES_A_JOB, args.patch_count); at++)
        if (needs_tones(data, at))
            banded_tones(&args, &data, at);
}
