/* Chooses the spots that tracking looks for: the sharpest corner in each cell of a grid. */
#include "calib/picture.h"
#include "calib/track.h"

enum { GRID_BITS = 6, GRID = 1 << GRID_BITS, BLOCK = 3, WINDOW = 3 };

#define DETAIL 500         /* at least this many pixels across the span */
#define LEAST_GRADIENT 0.4 /* grey levels a pixel, in the weakest direction */

typedef struct Tensor {
    float xx, xy, yy;
} Tensor;

/* Interleaves the bits, so that cells that are near in the order are near in the picture. */
static int cell_order(int column, int row) {
    int order = 0;
    for (int bit = 0; bit < GRID_BITS; bit++)
        order |= (column >> bit & 1) << 2 * bit | (row >> bit & 1) << (2 * bit + 1);
    return order;
}

static void sum_blocks(const Gray *gray, int columns, int rows, Tensor *blocks) {
    for (int y = 0; y < rows * BLOCK; y++) {
        const uint8_t *pixel = gray->pixels + (size_t)(y + 1) * gray->width + 1;
        for (int x = 0; x < columns * BLOCK; x++, pixel++) {
            const int across = pixel[1] - pixel[-1],
                      down = pixel[gray->width] - pixel[-gray->width];
            Tensor *block = &blocks[y / BLOCK * columns + x / BLOCK];
            block->xx += across * across;
            block->xy += across * down;
            block->yy += down * down;
        }
    }
}

static double weakest_gradient(const Tensor *corner, int columns) {
    double xx = 0, xy = 0, yy = 0;
    for (int i = 0; i < WINDOW * WINDOW; i++) {
        const Tensor *block = corner + i / WINDOW * columns + i % WINDOW;
        xx += block->xx;
        xy += block->xy;
        yy += block->yy;
    }
    const double least = (xx + yy) / 2 - length2((xx - yy) / 2, xy);
    return sqrt(MAX(least, 0)) / (2 * BLOCK * WINDOW);
}

static void find_in_frame(Job *job, const Picture *picture, int moment, Spot *cells) {
    const Layer layer = picture_layer(picture, moment, picture->span / DETAIL);
    const int columns = MAX(layer.gray->width - 2, 0) / BLOCK;
    const int rows = MAX(layer.gray->height - 2, 0) / BLOCK;
    Tensor *blocks = job_alloc(job, (size_t)columns * rows, sizeof *blocks);
    if (!blocks)
        return;
    sum_blocks(layer.gray, columns, rows, blocks);
    for (int row = 0; row + WINDOW <= rows; row++)
        for (int column = 0; column + WINDOW <= columns; column++) {
            const Spot spot = {{(1 + (column + WINDOW / 2.0) * BLOCK) / layer.scale[0] - 0.5,
                                (1 + (row + WINDOW / 2.0) * BLOCK) / layer.scale[1] - 0.5},
                               weakest_gradient(&blocks[row * columns + column], columns),
                               moment};
            if (picture_margin(picture, spot.at) < SPOT_MARGIN * picture->span)
                continue;
            int place[2];
            for (int axis = 0; axis < 2; axis++)
                place[axis] =
                    (int)(GRID * ((spot.at[axis] - picture->centre[axis]) / picture->span + 0.5));
            Spot *cell = &cells[cell_order(place[0], place[1]) * job->moments + moment];
            if (spot.strength > cell->strength)
                *cell = spot;
        }
    free(blocks);
}

static void find_in_picture(void *context, int index, int worker) {
    (void)worker;
    Job *job = context;
    Picture *picture = &job->pictures[index];
    const int cells = GRID * GRID * job->moments;
    if (!(picture->spots = job_alloc(job, cells, sizeof *picture->spots)))
        return;
    for (int moment = 0; moment < job->moments; moment++)
        find_in_frame(job, picture, moment, picture->spots);
    for (int i = 0; i < cells; i++)
        if (picture->spots[i].strength > LEAST_GRADIENT)
            picture->spots[picture->spot_count++] = picture->spots[i];
}

WeftStatus spots_find(Job *job) {
    return job_run(job, job->count, find_in_picture, job);
}
