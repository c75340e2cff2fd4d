/* Detects the corners that tracking looks for: in each cell of a grid, the strongest one by Shi and
 * Tomasi's measure. */
#include "calib/picture.h"
#include "calib/track.h"

enum { GRID_BITS = 6, GRID = 1 << GRID_BITS, BLOCK = 3, WINDOW = 3 };

/* The level that is searched has at least this many pixels across the diameter. */
#define MIN_RESOLUTION 500
#define MIN_GRADIENT 0.4 /* In grey levels per pixel, in the weakest direction. */

typedef struct StructureTensor {
    float xx, xy, yy;
} StructureTensor;

/* Morton order interleaves the bits, so that cells that are near in the order are near in the
 * picture. */
static int morton_index(int column, int row) {
    int order = 0;
    for (int bit = 0; bit < GRID_BITS; bit++)
        order |= (column >> bit & 1) << 2 * bit | (row >> bit & 1) << (2 * bit + 1);
    return order;
}

static void sum_blocks(const Gray *gray, int columns, int rows, StructureTensor *blocks) {
    for (int y = 0; y < rows * BLOCK; y++) {
        const uint8_t *pixel = gray->pixels + (size_t)(y + 1) * gray->width + 1;
        for (int x = 0; x < columns * BLOCK; x++, pixel++) {
            const int across = pixel[1] - pixel[-1],
                      down = pixel[gray->width] - pixel[-gray->width];
            StructureTensor *block = &blocks[y / BLOCK * columns + x / BLOCK];
            block->xx += across * across;
            block->xy += across * down;
            block->yy += down * down;
        }
    }
}

static double weakest_gradient(const StructureTensor *top_left, int columns) {
    double xx = 0, xy = 0, yy = 0;
    for (int i = 0; i < WINDOW * WINDOW; i++) {
        const StructureTensor *block = top_left + i / WINDOW * columns + i % WINDOW;
        xx += block->xx;
        xy += block->xy;
        yy += block->yy;
    }
    const double least = (xx + yy) / 2 - length_2d((xx - yy) / 2, xy);
    return sqrt(MAX(least, 0)) / (2 * BLOCK * WINDOW);
}

static void find_in_frame(Calibration *calib, const Picture *picture, int moment, Corner *cells) {
    const PyramidLevel level = picture_level(picture, moment, picture->diameter / MIN_RESOLUTION);
    const int columns = MAX(level.gray->width - 2, 0) / BLOCK;
    const int rows = MAX(level.gray->height - 2, 0) / BLOCK;
    StructureTensor *blocks = calibration_alloc(calib, (size_t)columns * rows, sizeof *blocks);
    if (!blocks)
        return;
    sum_blocks(level.gray, columns, rows, blocks);
    for (int row = 0; row + WINDOW <= rows; row++)
        for (int column = 0; column + WINDOW <= columns; column++) {
            const Corner corner = {{(1 + (column + WINDOW / 2.0) * BLOCK) / level.scale[0] - 0.5,
                                    (1 + (row + WINDOW / 2.0) * BLOCK) / level.scale[1] - 0.5},
                                   weakest_gradient(&blocks[row * columns + column], columns),
                                   moment};
            if (picture_margin(picture, corner.at) < CORNER_MARGIN * picture->diameter)
                continue;
            int grid_at[2];
            for (int axis = 0; axis < 2; axis++)
                grid_at[axis] =
                    (int)(GRID *
                          ((corner.at[axis] - picture->centre[axis]) / picture->diameter + 0.5));
            Corner *cell = &cells[morton_index(grid_at[0], grid_at[1]) * calib->moments + moment];
            if (corner.strength > cell->strength)
                *cell = corner;
        }
    free(blocks);
}

static void find_in_picture(void *context, int index, int worker) {
    (void)worker;
    Calibration *calib = context;
    Picture *picture = &calib->pictures[index];
    const int cells = GRID * GRID * calib->moments;
    if (!(picture->corners = calibration_alloc(calib, cells, sizeof *picture->corners)))
        return;
    for (int moment = 0; moment < calib->moments; moment++)
        find_in_frame(calib, picture, moment, picture->corners);
    for (int i = 0; i < cells; i++)
        if (picture->corners[i].strength > MIN_GRADIENT)
            picture->corners[picture->corner_count++] = picture->corners[i];
    picture->corners = shrink_to_fit(picture->corners, picture->corner_count, sizeof(Corner));
}

WeftStatus corners_find(Calibration *calib) {
    return calibration_run(calib, calib->count, find_in_picture, calib);
}

int corners_count_textured(const Picture *picture) {
    int count = 0;
    for (int index = 0; index < picture->corner_count; index++)
        count += picture->corners[index].strength > TEXTURED;
    return count;
}
