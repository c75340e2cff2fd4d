#include "motion/patch.h"

#include <string.h>

#include "base/util.h"

enum {
    HALF = PATCH_SIDE / 2,
    QUAD = 4,      /* Corners are sought at every fourth pixel. */
    MAX_QUADS = 9, /* along a cell */
    GAIN = 8,      /* Values and slopes are in eighths of a level. */
    MAX_STEPS = 6,
};

/* The least mean square slope, in levels a pixel, in a corner's weakest direction. */
#define MIN_CORNER 0.25
/* In pixels: the step that ends a search, and the error that even a perfect match has. */
#define SETTLED 0.2
#define LEAST_ERROR 0.015
/* Blur makes about this many neighbours share their noise. */
#define SHARED_NOISE 6
/* Compression can repeat a plain patch exactly, which is no sign of a good match. */
#define LEAST_VARIANCE (GAIN * GAIN)

static double least_eigenvalue(double xx, double xy, double yy) {
    return (xx + yy - sqrt((xx - yy) * (xx - yy) + 4 * xy * xy)) / 2;
}

/* Sums the products xx, xy and yy of twice the slopes, over each square in a row of them. */
static void sum_quads(const Level *level, int left, int top, int quads, int sums[][3]) {
    int xx[MAX_QUADS * QUAD] = {0}, xy[MAX_QUADS * QUAD] = {0}, yy[MAX_QUADS * QUAD] = {0};
    for (int y = top; y < top + QUAD; y++) {
        const uint8_t *row = level_row(level, CLAMP(y, 1, level->height - 2)) + left;
        const uint8_t *above = row - level->stride, *below = row + level->stride;
        for (int x = 0; x < quads * QUAD; x++) {
            const int16_t across = (int16_t)(row[x + 1] - row[x - 1]);
            const int16_t down = (int16_t)(below[x] - above[x]);
            xx[x] += across * across;
            xy[x] += across * down;
            yy[x] += down * down;
        }
    }
    memset(sums, 0, (size_t)quads * sizeof *sums);
    for (int x = 0; x < quads * QUAD; x++) {
        sums[x / QUAD][0] += xx[x];
        sums[x / QUAD][1] += xy[x];
        sums[x / QUAD][2] += yy[x];
    }
}

/* Finds Shi and Tomasi's best corner. It lies at the top left of the pixel that is given. */
static bool find_corner(const Grid *grid, const uint8_t *usable, const Level *level, int left,
                        int top, int side, int corner[2]) {
    const int columns = MIN(DIVIDE_UP(MIN(side, grid->width - left), QUAD), MAX_QUADS - 1);
    int sums[2][MAX_QUADS][3];
    const double least = MIN_CORNER * 4 * (4 * QUAD * QUAD);
    double best = least;
    sum_quads(level, left - QUAD, top - QUAD, columns + 1, sums[1]);
    for (int y = top, row = 0; y < MIN(top + side, grid->height); y += QUAD, row ^= 1) {
        sum_quads(level, left - QUAD, y, columns + 1, sums[row]);
        for (int column = 0; column < columns; column++) {
            double total[3];
            for (int entry = 0; entry < 3; entry++)
                total[entry] = sums[0][column][entry] + sums[0][column + 1][entry] +
                               sums[1][column][entry] + sums[1][column + 1][entry];
            const double strength = least_eigenvalue(total[0], total[1], total[2]);
            if (strength > best && usable[y * grid->width + left + column * QUAD]) {
                best = strength;
                corner[0] = left + column * QUAD;
                corner[1] = y;
            }
        }
    }
    return best > least;
}

static int sum_of(const int16_t *values) {
    int sum = 0;
    for (int index = 0; index < PATCH_PIXELS; index++)
        sum += values[index];
    return sum;
}

static int sum_of_products(const int16_t *a, const int16_t *b) {
    int sum = 0;
    for (int index = 0; index < PATCH_PIXELS; index++)
        sum += a[index] * b[index];
    return sum;
}

static void cut(Patch *patch, const Level *level, int left, int top) {
    for (int y = 0; y < PATCH_SIDE; y++) {
        const uint8_t *row = level_row(level, top + y) + left;
        for (int x = 0, index = y * PATCH_SIDE; x < PATCH_SIDE; x++, index++) {
            patch->values[index] = (int16_t)(GAIN * row[x]);
            patch->slopes[0][index] = (int16_t)(GAIN / 2 * (row[x + 1] - row[x - 1]));
            patch->slopes[1][index] =
                (int16_t)(GAIN / 2 * (row[x + level->stride] - row[x - level->stride]));
        }
    }
}

/* Leaves out of the Hessian what a change of brightness or contrast could also explain. Returns
 * false if too little is left. */
static bool summarise(Patch *patch) {
    patch->mean = (double)sum_of(patch->values) / PATCH_PIXELS;
    patch->energy =
        sum_of_products(patch->values, patch->values) - PATCH_PIXELS * patch->mean * patch->mean;
    if (patch->energy < PATCH_PIXELS)
        return false;
    double *means = patch->slope_means, *leans = patch->slope_leans, *hessian = patch->hessian;
    for (int axis = 0; axis < 2; axis++) {
        means[axis] = (double)sum_of(patch->slopes[axis]) / PATCH_PIXELS;
        leans[axis] = (sum_of_products(patch->slopes[axis], patch->values) -
                       PATCH_PIXELS * means[axis] * patch->mean) /
                      patch->energy;
    }
    for (int entry = 0; entry < 3; entry++) {
        const int a = entry / 2, b = (entry + 1) / 2;
        hessian[entry] = sum_of_products(patch->slopes[a], patch->slopes[b]) -
                         PATCH_PIXELS * means[a] * means[b] - patch->energy * leans[a] * leans[b];
    }
    return least_eigenvalue(hessian[0], hessian[1], hessian[2]) >
           MIN_CORNER / 2 * GAIN * GAIN * PATCH_PIXELS;
}

bool patch_choose(Patch *patch, const Grid *grid, const uint8_t *usable, const Level *level,
                  int left, int top, int side) {
    int corner[2] = {0};
    if (!find_corner(grid, usable, level, left, top, side, corner))
        return false;
    cut(patch, level, corner[0] - HALF, corner[1] - HALF);
    grid_ray(grid, corner[0] - 0.5, corner[1] - 0.5, patch->ray);
    const double cosine = grid_axes(patch->ray, patch->steps);
    for (int axis = 0; axis < 3; axis++) {
        patch->steps[0][axis] *= cosine * grid->pixel;
        patch->steps[1][axis] *= grid->pixel;
    }
    return summarise(patch);
}

/* An affine map from a patch's pixels, counted from its centre, to a frame's. */
typedef struct Warp {
    double centre[2], steps[2][2];
} Warp;

/* Returns whether the warped patch can be read, and shows what the rig sees. */
static bool is_inside(const Warp *warp, const Grid *grid, const uint8_t *usable) {
    const double x = warp->centre[0], y = warp->centre[1];
    const double across = HALF * (fabs(warp->steps[0][0]) + fabs(warp->steps[1][0])) + 2;
    const double down = HALF * (fabs(warp->steps[0][1]) + fabs(warp->steps[1][1])) + 1;
    return x - across > -PYRAMID_MARGIN && x + across < grid->width + PYRAMID_MARGIN &&
           y - down > 0 && y + down < grid->height - 1 &&
           usable[(int)(y + 0.5) * grid->width + CLAMP((int)(x + 0.5), 0, grid->width - 1)];
}

/* Interpolates bilinearly. The loops are apart so that all but the loads become vector code. */
static void sample(const Level *level, const Warp *warp, int16_t *restrict values) {
    int start[2], steps[2][2], xs[PATCH_PIXELS], ys[PATCH_PIXELS];
    for (int axis = 0; axis < 2; axis++) {
        steps[0][axis] = (int)(65536 * warp->steps[0][axis]);
        steps[1][axis] = (int)(65536 * warp->steps[1][axis]);
        start[axis] = (int)(65536 * warp->centre[axis]) + 256 -
                      (PATCH_SIDE - 1) * (steps[0][axis] + steps[1][axis]) / 2;
    }
    for (int y = 0; y < PATCH_SIDE; y++)
        for (int x = 0; x < PATCH_SIDE; x++) {
            xs[y * PATCH_SIDE + x] = start[0] + x * steps[0][0] + y * steps[1][0];
            ys[y * PATCH_SIDE + x] = start[1] + x * steps[0][1] + y * steps[1][1];
        }
    int offsets[PATCH_PIXELS];
    uint16_t rights[PATCH_PIXELS], downs[PATCH_PIXELS];
    for (int index = 0; index < PATCH_PIXELS; index++) {
        offsets[index] = (ys[index] >> 16) * level->stride + (xs[index] >> 16);
        rights[index] = xs[index] >> 9 & 127;
        downs[index] = ys[index] >> 9 & 127;
    }
    uint8_t uppers[PATCH_PIXELS][2], lowers[PATCH_PIXELS][2];
    for (int index = 0; index < PATCH_PIXELS; index++) {
        memcpy(uppers[index], level->pixels + offsets[index], 2);
        memcpy(lowers[index], level->pixels + offsets[index] + level->stride, 2);
    }
    for (int index = 0; index < PATCH_PIXELS; index++) {
        const uint16_t right = rights[index], left = 128 - right;
        const int16_t upper = (int16_t)(left * uppers[index][0] + right * uppers[index][1]);
        const int16_t lower = (int16_t)(left * lowers[index][0] + right * lowers[index][1]);
        const int16_t rise =
            (int16_t)((int16_t)(lower - upper) * (int16_t)(downs[index] << 8) >> 16);
        values[index] = (int16_t)((int16_t)((upper >> 1) + rise + 4) >> 3);
    }
}

/* Compares the samples with the patch, and gives how far, in its own pixels, they are displaced. */
static void compare(const Patch *patch, const int16_t *values, Alignment *alignment,
                    double shift[2]) {
    const double sum = sum_of(values);
    const double energy = sum_of_products(values, values) - sum * sum / PATCH_PIXELS;
    const double shared = sum_of_products(values, patch->values) - sum * patch->mean;
    alignment->correlation = 0;
    if (shared <= 0 || 25 * energy < patch->energy)
        return;
    const double gain = sqrt(energy / patch->energy), *hessian = patch->hessian;
    double pull[2];
    for (int axis = 0; axis < 2; axis++)
        pull[axis] = (sum_of_products(values, patch->slopes[axis]) -
                      sum * patch->slope_means[axis] - shared * patch->slope_leans[axis]) /
                     gain;
    const double determinant = hessian[0] * hessian[2] - hessian[1] * hessian[1];
    shift[0] = (hessian[2] * pull[0] - hessian[1] * pull[1]) / determinant;
    shift[1] = (hessian[0] * pull[1] - hessian[1] * pull[0]) / determinant;
    alignment->correlation = shared / (gain * patch->energy);
    const double unexplained =
        2 * (patch->energy - shared / gain) - shift[0] * pull[0] - shift[1] * pull[1];
    alignment->variance = MAX(unexplained, 0) / PATCH_PIXELS;
}

Alignment patch_align(const Patch *patch, const Grid *grid, const uint8_t *usable,
                      const Level *level, const Matrix3 *to_key, const double start[3]) {
    Alignment alignment = {0};
    Warp warp;
    double axes[2][3];
    grid_position(grid, start, warp.centre);
    if (warp.centre[1] < 0 || warp.centre[1] > grid->height - 1)
        return alignment;
    const double cosine = grid_axes(start, axes);
    for (int axis = 0; axis < 2; axis++) {
        double step[3];
        matrix_undo(to_key, patch->steps[axis], step);
        warp.steps[axis][0] = vector_dot(step, axes[0]) / (cosine * grid->pixel);
        warp.steps[axis][1] = vector_dot(step, axes[1]) / grid->pixel;
    }
    for (int step = 0; step < MAX_STEPS && is_inside(&warp, grid, usable); step++) {
        const double before = alignment.correlation;
        int16_t values[PATCH_PIXELS];
        double shift[2] = {0};
        sample(level, &warp, values);
        compare(patch, values, &alignment, shift);
        if (alignment.correlation <= MAX(0.25 * MIN(step, 3), before - 0.02))
            break;
        const double length = sqrt(shift[0] * shift[0] + shift[1] * shift[1]);
        /* Slopes from central differences are too gentle, so that a whole step would overshoot. */
        const double share = length > 1.5 ? 1.35 / length : 0.9;
        for (int axis = 0; axis < 2; axis++)
            warp.centre[axis] -=
                share * (shift[0] * warp.steps[0][axis] + shift[1] * warp.steps[1][axis]);
        if (length < SETTLED) {
            memcpy(alignment.position, warp.centre, sizeof warp.centre);
            grid_ray(grid, warp.centre[0], warp.centre[1], alignment.ray);
            return alignment;
        }
    }
    return (Alignment){0};
}

void patch_whitening(const Patch *patch, const Alignment *alignment, double whitening[2][3]) {
    const double *hessian = patch->hessian;
    const double scale = SHARED_NOISE * (alignment->variance + LEAST_VARIANCE) /
                         (hessian[0] * hessian[2] - hessian[1] * hessian[1]);
    /* This is the inverse of the covariance's Cholesky factor. */
    const double xx = scale * hessian[2] + LEAST_ERROR * LEAST_ERROR, xy = -scale * hessian[1];
    const double yy = scale * hessian[0] + LEAST_ERROR * LEAST_ERROR;
    const double first = 1 / sqrt(xx), second = 1 / sqrt(yy - xy * xy / xx);
    const double per_column = 1 / vector_dot(patch->steps[0], patch->steps[0]);
    const double per_row = 1 / vector_dot(patch->steps[1], patch->steps[1]);
    for (int axis = 0; axis < 3; axis++) {
        const double x = per_column * patch->steps[0][axis], y = per_row * patch->steps[1][axis];
        whitening[0][axis] = first * x;
        whitening[1][axis] = second * (y - xy / xx * x);
    }
}
