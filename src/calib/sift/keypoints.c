#include "calib/sift/keypoints.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/cpu_level.h"
#include "base/util.h"
#include "base/vector.h"

enum { MAX_MOVES = 4, FIRST_CAPACITY = 1024 };

/* A peak that curves this many times more one way than the other lies on an edge. */
#define EDGE_RATIO 10.0
/* Interpolation raises a peak, so a sample needs only this share of the threshold. */
#define SAMPLE_SHARE 0.8
/* A fit moves to the next sample if its peak is this far off. At a half it could swing between two
 * samples. */
#define MOVE_OFFSET 0.6
#define MAX_OFFSET 1.5 /* Further from its sample than this, a fit says nothing. */

/* The difference of Gaussians round a sample, as a quadratic in x, y and the level. */
typedef struct Quadratic {
    double value, gradient[3], hessian[3][3];
} Quadratic;

/* The differences are not stored, since few of them are read twice. */
static inline float difference(const ScaleSpace *space, int level, ptrdiff_t at) {
    return space->levels[level + 1][at] - space->levels[level][at];
}

WIDE_LOOPS static void subtract_row(const ScaleSpace *space, int level, int y, float *result) {
    const int width = space->width;
    const float *lower = space->levels[level] + (size_t)y * width;
    const float *upper = space->levels[level + 1] + (size_t)y * width;
    for (int x = 0; x < width; x++)
        result[x] = upper[x] - lower[x];
}

/* Marks the samples of a row that are extrema within their own level. */
WIDE_LOOPS static void mark_extrema(const float *above, const float *row, const float *below,
                                    int width, float least, uint8_t *restrict marks) {
    for (int x = 1; x < width - 1; x++) {
        /* With the signs changed, a minimum is tested as a maximum. */
        const float sign = copysignf(1, row[x]), size = fabsf(row[x]);
        marks[x] = (size >= least) & (size > sign * row[x - 1]) & (size > sign * row[x + 1]) &
                   (size > sign * above[x - 1]) & (size > sign * above[x]) &
                   (size > sign * above[x + 1]) & (size > sign * below[x - 1]) &
                   (size > sign * below[x]) & (size > sign * below[x + 1]);
    }
}

static bool is_extremum_in_scale(const ScaleSpace *space, const Keypoint *key) {
    const ptrdiff_t width = space->width, at = key->row * width + key->column;
    const float value = difference(space, key->level, at), sign = copysignf(1, value);
    bool exceeds = true;
    for (int level = key->level - 1; exceeds && level <= key->level + 1; level += 2)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++)
                exceeds &= fabsf(value) > sign * difference(space, level, at + y * width + x);
    return exceeds;
}

static Quadratic fit_quadratic(const ScaleSpace *space, const Keypoint *key) {
    static const int strides[3] = {1, 3, 9};
    const ptrdiff_t width = space->width, at = key->row * width + key->column;
    double cube[27], *next = cube;
    for (int level = key->level - 1; level <= key->level + 1; level++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++)
                *next++ = difference(space, level, at + y * width + x);
    const double *middle = &cube[COUNT_OF(cube) / 2];
    Quadratic fit = {.value = *middle};
    for (int i = 0; i < 3; i++) {
        const int a = strides[i];
        fit.gradient[i] = (middle[a] - middle[-a]) / 2;
        fit.hessian[i][i] = middle[a] + middle[-a] - 2 * *middle;
        for (int j = 0; j < i; j++) {
            const int b = strides[j];
            fit.hessian[i][j] = fit.hessian[j][i] =
                (middle[a + b] + middle[-a - b] - middle[a - b] - middle[b - a]) / 4;
        }
    }
    return fit;
}

/* Finds where the gradient is zero, by Cramer's rule. Returns false if there is no such point. */
static bool find_peak(const Quadratic *fit, double offset[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double cofactors[3];
        vector_cross(fit->hessian[(axis + 1) % 3], fit->hessian[(axis + 2) % 3], cofactors);
        const double determinant = vector_dot(fit->hessian[axis], cofactors);
        if (determinant == 0)
            return false;
        offset[axis] = -vector_dot(fit->gradient, cofactors) / determinant;
    }
    return true;
}

static bool is_on_edge(const Quadratic *fit) {
    const double xx = fit->hessian[0][0], xy = fit->hessian[0][1], yy = fit->hessian[1][1];
    return (xx + yy) * (xx + yy) * EDGE_RATIO >=
           (EDGE_RATIO + 1) * (EDGE_RATIO + 1) * (xx * yy - xy * xy);
}

/* A sample on the border has too few neighbours for a fit. */
static int move_towards(int position, double offset, int size) {
    return CLAMP(position + (offset > MOVE_OFFSET) - (offset < -MOVE_OFFSET), 1, size - 2);
}

/* Interpolates the extremum at the keypoint's sample, and returns whether it is stable. */
static bool localise(const ScaleSpace *space, double threshold, Keypoint *key) {
    Quadratic fit;
    double offset[3];
    for (int moves = 0;; moves++) {
        fit = fit_quadratic(space, key);
        if (!find_peak(&fit, offset))
            return false;
        const int column = move_towards(key->column, offset[0], space->width);
        const int row = move_towards(key->row, offset[1], space->height);
        if (moves == MAX_MOVES || (column == key->column && row == key->row))
            break;
        key->column = column;
        key->row = row;
    }
    const double x = key->column + offset[0], y = key->row + offset[1];
    const double contrast = fabs(fit.value + vector_dot(fit.gradient, offset) / 2);
    if (MAX(MAX(fabs(offset[0]), fabs(offset[1])), fabs(offset[2])) >= MAX_OFFSET ||
        contrast <= threshold || is_on_edge(&fit) || x < 0 || x > space->width - 1 || y < 0 ||
        y > space->height - 1)
        return false;
    key->x = (float)(x * space->pixel_size);
    key->y = (float)(y * space->pixel_size);
    key->sigma = (float)(scale_space_sigma(key->level + offset[2]) * space->pixel_size);
    key->response = (float)fabs(fit.value);
    return true;
}

static bool append(Keypoints *keypoints, const Keypoint *key) {
    if (keypoints->count == keypoints->capacity) {
        const int capacity = MAX(2 * keypoints->capacity, FIRST_CAPACITY);
        Keypoint *items = realloc(keypoints->items, capacity * sizeof *items);
        if (!items)
            return false;
        keypoints->items = items;
        keypoints->capacity = capacity;
    }
    keypoints->items[keypoints->count++] = *key;
    return true;
}

/* `scratch` holds three rows of differences, which are used in turn, and a row of marks. */
static bool search_level(const ScaleSpace *space, int level, double threshold, float *scratch,
                         Keypoints *keypoints) {
    const int width = space->width;
    float *rows[3] = {scratch, scratch + width, scratch + 2 * width};
    uint8_t *marks = (uint8_t *)(scratch + 3 * width);
    subtract_row(space, level, 0, rows[0]);
    subtract_row(space, level, 1, rows[1]);
    for (int y = 1; y < space->height - 1; y++) {
        subtract_row(space, level, y + 1, rows[(y + 1) % 3]);
        mark_extrema(rows[(y - 1) % 3], rows[y % 3], rows[(y + 1) % 3], width,
                     (float)(SAMPLE_SHARE * threshold), marks);
        const uint8_t *end = marks + width - 1;
        for (const uint8_t *mark = marks + 1; (mark = memchr(mark, 1, end - mark)); mark++) {
            Keypoint key = {.column = (int)(mark - marks), .row = y, .level = level};
            if (is_extremum_in_scale(space, &key) && localise(space, threshold, &key) &&
                !append(keypoints, &key))
                return false;
        }
    }
    return true;
}

bool keypoints_find(const ScaleSpace *space, double threshold, Keypoints *keypoints) {
    float *scratch = calloc(space->width, 3 * sizeof *scratch + 1);
    bool has_memory = scratch;
    keypoints->count = 0;
    for (int level = 1; has_memory && level <= OCTAVE_STEPS; level++)
        has_memory = search_level(space, level, threshold, scratch, keypoints);
    free(scratch);
    return has_memory;
}
