#include "stitch/shot_warp.h"

#include "base/error.h"
#include "base/image.h"
#include "kernels/common.h"

#include <assert.h>

/* Positions are exact at the corners of tiles of this side, and interpolated between them. */
enum { TILE_SIDE = 16, TAPS = 4, MOST_COMPONENTS = 4 };

typedef struct Warping {
    const Shot *shot;
    const ShotMotion *motion;
    const WeftImage *target;
    uint32_t *mask;
} Warping;

/* Where the pixels of a tile's row come from, along one axis. */
typedef struct Taps {
    float positions[TILE_SIDE], weights[TAPS][TILE_SIDE];
    int first[TILE_SIDE];
} Taps;

/* The weights are those of Keys's cubic with a = -0.75, which loses little of the finest detail.
 * `period` is 0 unless the axis wraps. */
INLINE void find_taps(float start, float end, float period, Taps *taps) {
    for (int x = 0; x < TILE_SIDE; x++)
        taps->positions[x] = start + (end - start) * ((float)x / TILE_SIDE);
    for (int x = 0; period > 0 && x < TILE_SIDE; x++)
        taps->positions[x] -= period * floorf((taps->positions[x] + 0.5f) / period);
    VECTORIZE
    for (int x = 0; x < TILE_SIDE; x++) {
        const float position = MIN(MAX(taps->positions[x], -1.0f), (float)WEFT_MAX_SIDE);
        taps->first[x] = (int)(position + 1) - 2;
        const float t = position - (float)(taps->first[x] + 1), u = 1 - t;
        taps->weights[0][x] = -0.75f * t * u * u;
        taps->weights[1][x] = (1.25f * t - 2.25f) * t * t + 1;
        taps->weights[2][x] = (1.25f * u - 2.25f) * u * u + 1;
        taps->weights[3][x] = -0.75f * u * t * t;
    }
}

INLINE float load(const u8 *samples, int index, int bytes) {
    return bytes == 1 ? (float)samples[index] : (float)((const u16 *)samples)[index];
}

/* Sums the four rows of a window, for all of its columns and components. */
INLINE void sum_rows(const WeftImage *image, bool wraps, int left, int top, const float down[TAPS],
                     int components, int bytes, float sums[TAPS * MOST_COMPONENTS]) {
    const int size = components * bytes;
    if (left >= 0 && top >= 0 && left + TAPS * MOST_COMPONENTS <= image->width &&
        top + TAPS <= image->height) {
        const u8 *row = image_row(image, 0, top) + (size_t)left * size;
        const ptrdiff_t stride = (ptrdiff_t)image->planes[0].stride;
        VECTORIZE
        for (int at = 0; at < TAPS * MOST_COMPONENTS; at++)
            sums[at] = down[0] * load(row, at, bytes) + down[1] * load(row + stride, at, bytes) +
                       down[2] * load(row + 2 * stride, at, bytes) +
                       down[3] * load(row + 3 * stride, at, bytes);
        return;
    }
    memset(sums, 0, sizeof *sums * TAPS * MOST_COMPONENTS);
    for (int at = 0; at < TAPS * components; at++) {
        const int x = left + at / components;
        const int column =
            wraps ? (x + image->width) % image->width : CLAMP(x, 0, image->width - 1);
        for (int tap = 0; tap < TAPS; tap++)
            sums[at] +=
                down[tap] * load(image_row(image, 0, CLAMP(top + tap, 0, image->height - 1)),
                                 column * components + at % components, bytes);
    }
}

static bool is_shown(const Warping *warping, float x, float y) {
    const WeftImage *image = &warping->shot->image;
    return camera_map_inside(warping->motion->to, x, y) &&
           !shot_is_masked(warping->shot, MIN((int)(x + 0.5f), image->width - 1),
                           MIN((int)(y + 0.5f), image->height - 1));
}

/* The sums of a whole row are stored before any is read, which spares the processor a stall. */
INLINE void warp_row(const Warping *warping, int left, int y, const Taps taps[2], bool is_inside,
                     int components, int bytes) {
    const WeftImage image = warping->shot->image;
    const bool wraps = warping->motion->to->wraps;
    const int count = MIN(TILE_SIDE, warping->target->width - left);
    assert(count > 0);
    const float(*across)[TILE_SIDE] = taps[0].weights, (*rows)[TILE_SIDE] = taps[1].weights;
    u8 *row = image_row(warping->target, 0, y) + (size_t)left * components * bytes;
    float sums[TILE_SIDE][TAPS * MOST_COMPONENTS], values[(TILE_SIDE + 1) * MOST_COMPONENTS];
    for (int x = 0; x < count; x++) {
        const float down[TAPS] = {rows[0][x], rows[1][x], rows[2][x], rows[3][x]};
        if (is_inside || is_shown(warping, taps[0].positions[x], taps[1].positions[x])) {
            sum_rows(&image, wraps, taps[0].first[x], taps[1].first[x], down, components, bytes,
                     sums[x]);
            continue;
        }
        memset(sums[x], 0, sizeof sums[x]);
        warping->mask[y * DIVIDE_UP((size_t)warping->target->width, 32) + (left + x) / 32] |=
            1U << (left + x) % 32;
    }
    /* Four components are done at once, and those too many give way to the next pixel's. */
    for (int x = 0; x < count; x++) {
        const float *at = sums[x];
        VECTORIZE
        for (int index = 0; index < MOST_COMPONENTS; index++)
            values[x * components + index] = across[0][x] * at[index] +
                                             across[1][x] * at[index + components] +
                                             across[2][x] * at[index + 2 * components] +
                                             across[3][x] * at[index + 3 * components];
    }
    for (int index = 0; index < count * components; index++)
        if (bytes == 1)
            row[index] = (u8)(int)(CLAMP(values[index], 0.0f, (float)UINT8_MAX) + 0.5f);
        else
            ((u16 *)row)[index] = (u16)(int)(CLAMP(values[index], 0.0f, (float)UINT16_MAX) + 0.5f);
}

/* Finds where a tile's corner comes from, or NAN. */
static void find_corner(const Warping *warping, int x, int y, float corner[2]) {
    const CameraMap *map = warping->motion->to;
    double position[2];
    if (!shot_motion_apply(warping->motion, x, y, position))
        position[0] = position[1] = NAN;
    if (map->wraps)
        position[0] -= map->width * floor((position[0] - x) / map->width + 0.5);
    corner[0] = (float)position[0];
    corner[1] = (float)position[1];
}

INLINE void warp_tiles(const Warping *warping, int top, int components, int bytes) {
    const WeftImage *target = warping->target;
    const CameraMap *map = warping->motion->to;
    float left[2][2], right[2][2];
    for (int side = 0; side < 2; side++)
        find_corner(warping, 0, top + side * TILE_SIDE, right[side]);
    for (int start = 0; start < target->width; start += TILE_SIDE) {
        memcpy(left, right, sizeof left);
        for (int side = 0; side < 2; side++)
            find_corner(warping, start + TILE_SIDE, top + side * TILE_SIDE, right[side]);
        bool is_inside = !warping->shot->mask;
        for (int side = 0; side < 2; side++)
            is_inside &= camera_map_inside(map, left[side][0], left[side][1]) &&
                         camera_map_inside(map, right[side][0], right[side][1]);
        for (int y = 0; y < MIN(TILE_SIDE, target->height - top); y++) {
            const float down = (float)y / TILE_SIDE;
            Taps taps[2];
            for (int axis = 0; axis < 2; axis++)
                find_taps(left[0][axis] + (left[1][axis] - left[0][axis]) * down,
                          right[0][axis] + (right[1][axis] - right[0][axis]) * down,
                          !axis && map->wraps ? (float)map->width : 0, &taps[axis]);
            warp_row(warping, start, top + y, taps, is_inside, components, bytes);
        }
    }
}

/* The usual layouts get code of their own. */
WIDE_LOOPS static void warp_row_of_tiles(void *context, int row, int worker) {
    (void)worker;
    const Warping *warping = context;
    const WeftFormatInfo *info = weft_format_info(warping->target->format);
    if (info->component_count == 3 && info->sample_bytes == 1)
        warp_tiles(warping, row * TILE_SIDE, 3, 1);
    else if (info->component_count == 3)
        warp_tiles(warping, row * TILE_SIDE, 3, 2);
    else
        warp_tiles(warping, row * TILE_SIDE, info->component_count, info->sample_bytes);
}

static WeftStatus make_room(const Shot *shot, int width, int height, WeftImage *image,
                            uint32_t **mask, WeftError *error) {
    *image = (WeftImage){.format = shot->image.format, .width = width, .height = height};
    TRY(weft_image_alloc(image, error));
    *mask = calloc(DIVIDE_UP((size_t)width, 32) * height, sizeof **mask);
    return *mask ? WEFT_OK : FAIL_MEMORY(error);
}

WeftStatus shot_cut(const Shot *shot, Box place, WeftImage *cut, uint32_t **mask,
                    WeftError *error) {
    TRY(make_room(shot, place.width, place.height, cut, mask, error));
    const WeftImage *image = &shot->image;
    const size_t bytes = weft_format_info(image->format)->components[0].step;
    const int first = CLAMP(-place.x, 0, place.width);
    const int end = CLAMP(image->width - place.x, first, place.width);
    for (int y = 0; y < place.height; y++) {
        const bool has_row = y + place.y >= 0 && y + place.y < image->height && first < end;
        memset(image_row(cut, 0, y), 0, place.width * bytes);
        if (has_row)
            memcpy(image_row(cut, 0, y) + first * bytes,
                   image_row(image, 0, y + place.y) + (first + place.x) * bytes,
                   (end - first) * bytes);
        for (int x = 0; x < place.width; x++)
            if (!has_row || x < first || x >= end || shot_is_masked(shot, x + place.x, y + place.y))
                (*mask)[y * DIVIDE_UP((size_t)place.width, 32) + x / 32] |= 1U << x % 32;
    }
    return WEFT_OK;
}

WeftStatus shot_warp(Pool *pool, const Shot *shot, const ShotMotion *motion, WeftImage *warped,
                     uint32_t **mask, WeftError *error) {
    TRY(make_room(shot, motion->from->width, motion->from->height, warped, mask, error));
    pool_run(pool, DIVIDE_UP(warped->height, TILE_SIDE), warp_row_of_tiles,
             &(Warping){shot, motion, warped, *mask});
    return WEFT_OK;
}
