#include "motion/pyramid.h"

#include "base/image.h"
#include "base/util.h"

/* Details are clipped, so that a few strong edges do not outvote all else in a block. */
enum { MAX_DETAIL = 24 };

bool gray_pyramid_alloc(GrayPyramid *pyramid, const Grid *grid) {
    const int stride = grid->width + 2 * PYRAMID_MARGIN;
    /* The smaller levels have fewer rows together than the first has. */
    pyramid->memory = calloc((size_t)stride * 3, (size_t)grid->height);
    pyramid->sums = calloc((size_t)grid->width + 2, sizeof *pyramid->sums);
    if (!pyramid->memory || !pyramid->sums)
        return false;
    uint8_t *next = pyramid->memory + PYRAMID_MARGIN;
    for (int index = 0; index < PYRAMID_LEVELS; index++) {
        Level level = {next, grid->width >> index, grid->height >> index, stride};
        pyramid->levels[index] = level;
        next = level.pixels = level_row(&level, level.height);
        if (index) {
            pyramid->details[index] = level;
            next = level_row(&level, level.height);
        }
    }
    return true;
}

void gray_pyramid_free(GrayPyramid *pyramid) {
    free(pyramid->memory);
    free(pyramid->sums);
}

static void extend_row(uint8_t *row, int width, bool wraps) {
    for (int x = 0; x < PYRAMID_MARGIN; x++) {
        row[-1 - x] = row[wraps ? width - 1 - x : 0];
        row[width + x] = row[wraps ? x : width - 1];
    }
}

/* Filters by 1 2 1 both ways. */
static void blur_row(const uint8_t *above, const uint8_t *row, const uint8_t *below, int width,
                     bool wraps, uint16_t *restrict sums, uint8_t *restrict blurred) {
    for (int x = 0; x < width; x++)
        sums[x + 1] = (uint16_t)(above[x] + 2 * row[x] + below[x]);
    sums[0] = sums[wraps ? width : 1];
    sums[width + 1] = sums[wraps ? 1 : width];
    for (int x = 0; x < width; x++)
        blurred[x] = (uint8_t)((uint16_t)(sums[x] + 2 * sums[x + 1] + sums[x + 2] + 8) >> 4);
}

void gray_halve_row(const uint8_t *upper, const uint8_t *lower, int width, uint8_t *restrict half) {
    for (ptrdiff_t x = 0; x < width; x++)
        half[x] =
            (uint8_t)((upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) >> 2);
}

static void detail_row(const Level *level, int y, uint8_t *restrict detail) {
    const int width = level->width;
    const uint8_t *row = level_row(level, y), *above = level_row(level, MAX(y - 2, 0));
    const uint8_t *below = level_row(level, MIN(y + 2, level->height - 1));
    for (int x = 0; x < width; x++) {
        const int16_t excess =
            (int16_t)((4 * row[x] - row[x - 2] - row[x + 2] - above[x] - below[x]) >> 1);
        detail[x] = (uint8_t)(128 + CLAMP(excess, -MAX_DETAIL, MAX_DETAIL));
    }
}

void gray_pyramid_build(GrayPyramid *pyramid, const Grid *grid, const WeftImage *picture) {
    for (int y = 0; y < grid->height; y++) {
        uint8_t *row = level_row(&pyramid->levels[0], y);
        blur_row(image_row(picture, 0, MAX(y - 1, 0)), image_row(picture, 0, y),
                 image_row(picture, 0, MIN(y + 1, grid->height - 1)), grid->width, grid->wraps,
                 pyramid->sums, row);
        extend_row(row, grid->width, grid->wraps);
    }
    for (int index = 1; index < PYRAMID_LEVELS; index++) {
        const Level *level = &pyramid->levels[index], *larger = level - 1;
        for (int y = 0; y < level->height; y++) {
            gray_halve_row(level_row(larger, 2 * y), level_row(larger, 2 * y + 1), level->width,
                           level_row(level, y));
            extend_row(level_row(level, y), level->width, grid->wraps);
        }
        for (int y = 0; y < level->height; y++) {
            uint8_t *row = level_row(&pyramid->details[index], y);
            detail_row(level, y, row);
            extend_row(row, level->width, grid->wraps);
        }
    }
}
