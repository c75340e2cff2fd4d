#include "stitch/shot_warp.h"

#include "base/error.h"
#include "base/image.h"
#include "kernels/common.h"

/* Positions are exact at the corners of tiles of this side, and interpolated between them. */
enum { TILE_SIDE = 8, TAPS = 4, MOST_COMPONENTS = 4 };

typedef struct Warping {
    const Shot *shot;
    const ShotMotion *motion;
    const WeftImage *target;
    uint32_t *mask;
} Warping;

/* These are the weights of Keys's cubic with a = -0.75, which loses little of the finest detail. */
INLINE void find_taps(float t, float taps[TAPS]) {
    const float u = 1 - t;
    taps[0] = -0.75f * t * u * u;
    taps[1] = (1.25f * t - 2.25f) * t * t + 1;
    taps[2] = (1.25f * u - 2.25f) * u * u + 1;
    taps[3] = -0.75f * u * t * t;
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
        const size_t stride = image->planes[0].stride;
        VECTORIZE
        for (int at = 0; at < TAPS * MOST_COMPONENTS; at++)
            sums[at] = down[0] * load(row, at, bytes) + down[1] * load(row + stride, at, bytes) +
                       down[2] * load(row + 2 * stride, at, bytes) +
                       down[3] * load(row + 3 * stride, at, bytes);
        return;
    }
    for (int at = 0; at < TAPS * components; at++) {
        const int x = left + at / components;
        const int column =
            wraps ? (x + image->width) % image->width : CLAMP(x, 0, image->width - 1);
        sums[at] = 0;
        for (int tap = 0; tap < TAPS; tap++)
            sums[at] +=
                down[tap] * load(image_row(image, 0, CLAMP(top + tap, 0, image->height - 1)),
                                 column * components + at % components, bytes);
    }
}

INLINE void warp_pixel(const Warping *warping, int x, int y, float from_x, float from_y,
                       int components, int bytes) {
    const WeftImage *image = &warping->shot->image;
    const CameraMap *map = warping->motion->to;
    u8 *pixel = image_row(warping->target, 0, y) + (size_t)x * components * bytes;
    if (map->wraps)
        from_x -= (float)map->width * floorf((from_x + 0.5f) / (float)map->width);
    if (!camera_map_inside(map, from_x, from_y) ||
        shot_is_masked(warping->shot, MIN((int)(from_x + 0.5f), image->width - 1),
                       MIN((int)(from_y + 0.5f), image->height - 1))) {
        warping->mask[y * DIVIDE_UP((size_t)warping->target->width, 32) + x / 32] |= 1U << x % 32;
        memset(pixel, 0, (size_t)components * bytes);
        return;
    }
    const int column = (int)(from_x + 1) - 1, row = (int)(from_y + 1) - 1;
    float across[TAPS], down[TAPS], sums[TAPS * MOST_COMPONENTS];
    find_taps(from_x - (float)column, across);
    find_taps(from_y - (float)row, down);
    sum_rows(image, map->wraps, column - 1, row - 1, down, components, bytes, sums);
    for (int index = 0; index < components; index++) {
        const float *at = sums + index;
        const int value =
            (int)(across[0] * at[0] + across[1] * at[components] + across[2] * at[2 * components] +
                  across[3] * at[3 * components] + 0.5f);
        if (bytes == 1)
            pixel[index] = (u8)CLAMP(value, 0, UINT8_MAX);
        else
            ((u16 *)pixel)[index] = (u16)CLAMP(value, 0, UINT16_MAX);
    }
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
    float left[2][2], right[2][2];
    for (int side = 0; side < 2; side++)
        find_corner(warping, 0, top + side * TILE_SIDE, right[side]);
    for (int start = 0; start < target->width; start += TILE_SIDE) {
        memcpy(left, right, sizeof left);
        for (int side = 0; side < 2; side++)
            find_corner(warping, start + TILE_SIDE, top + side * TILE_SIDE, right[side]);
        for (int y = 0; y < MIN(TILE_SIDE, target->height - top); y++) {
            float from[2], step[2];
            for (int axis = 0; axis < 2; axis++) {
                const float down = (float)y / TILE_SIDE;
                from[axis] = left[0][axis] + (left[1][axis] - left[0][axis]) * down;
                step[axis] =
                    (right[0][axis] + (right[1][axis] - right[0][axis]) * down - from[axis]) /
                    TILE_SIDE;
            }
            for (int x = 0; x < MIN(TILE_SIDE, target->width - start); x++)
                warp_pixel(warping, start + x, top + y, from[0] + step[0] * (float)x,
                           from[1] + step[1] * (float)x, components, bytes);
        }
    }
}

/* The usual layouts get code of their own. */
static void warp_row_of_tiles(void *context, int row, int worker) {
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

WeftStatus shot_warp(Pool *pool, const Shot *shot, const ShotMotion *motion, WeftImage *warped,
                     uint32_t **mask, WeftError *error) {
    *warped = (WeftImage){
        .format = shot->image.format, .width = motion->from->width, .height = motion->from->height};
    TRY(weft_image_alloc(warped, error));
    *mask = calloc(DIVIDE_UP((size_t)warped->width, 32) * warped->height, sizeof **mask);
    if (!*mask)
        return FAIL_MEMORY(error);
    pool_run(pool, DIVIDE_UP(warped->height, TILE_SIDE), warp_row_of_tiles,
             &(Warping){shot, motion, warped, *mask});
    return WEFT_OK;
}
