/* A search on the coarsest level of two pyramids is followed by Gauss-Newton steps on each level,
 * in the inverse compositional form. Robust weights leave out what moved. */
#include "stitch/shot_align.h"

#include "base/cholesky.h"
#include "base/error.h"
#include "light/pyramid.h"

enum {
    MOST_POINTS = 900,
    CANDIDATES = 3, /* A point is the steepest of this many squared in its part of the picture. */
    TURNS = 3,
    PARAMETERS = 8,
    SEARCH_REACH = 4,
    MOST_STEPS = 12,
    LEAST_POINTS = 24,
    RESIDUAL_BINS = 256,
};

/* In pixels of a level: a step under the first ends it, and a motion under the second is none. */
#define SETTLED 0.02
#define STILL 0.25
/* In values of 8 bits: the least noise, and the least deviation that counts as texture. */
#define LEAST_NOISE 1.0
#define LEAST_TEXTURE 6.0
#define LEAST_CORRELATION 0.6

typedef struct Point {
    double ray[3], x, y;
    float value, residual;    /* The residual is NAN if the other shot does not show the point. */
    float slopes[PARAMETERS]; /* of the value, by each parameter */
} Point;

typedef struct Aligner {
    const Shot *shots[2];
    Pyramid pyramids[2];
    ShotMotion *motion;
    int level, count;
    double reach;  /* about how many pixels of this level a turn of one radian moves a point */
    double spread; /* The other parameters move it by about this share of that. */
    Point points[MOST_POINTS];
} Aligner;

static bool ray_position(const ShotMotion *motion, const double ray[3], double position[2]) {
    double moved[3];
    matrix_apply(&motion->homography, ray, moved);
    return vector_normalize(moved) && camera_map_position(motion->to, moved, position);
}

bool shot_motion_apply(const ShotMotion *motion, double x, double y, double position[2]) {
    double ray[3];
    position[0] = x;
    position[1] = y;
    return motion->is_still ||
           (camera_map_ray(motion->from, x, y, ray) && ray_position(motion, ray, position));
}

/* Returns the matrix that takes a ray into a camera's space by `inward`, and from the space of the
 * camera of `map` back to the rig's. */
static Matrix3 back_from(const CameraMap *map, const Matrix3 *inward) {
    Matrix3 to_rig;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            to_rig.rows[row][column] = map->from_rig.rows[column][row];
    return matrix_product(&to_rig, inward);
}

ShotMotion shot_motion_chain(const ShotMotion *first, const ShotMotion *second) {
    return (ShotMotion){first->from, second->to,
                        matrix_product(&second->homography, &first->homography),
                        first->is_still && second->is_still};
}

/* Returns a homography near the identity. The first three parameters turn about the camera's axes,
 * and the others are two scales, a shear and two terms of perspective. */
static Matrix3 change_of(const CameraMap *map, const double p[PARAMETERS]) {
    const Matrix3 own = {{{1 + p[3], p[5] - p[2], p[1]},
                          {p[5] + p[2], 1 + p[4], -p[0]},
                          {p[6] - p[1], p[7] + p[0], 1}}};
    const Matrix3 to_own = matrix_product(&own, &map->from_rig);
    return back_from(map, &to_own);
}

static bool is_usable(const Aligner *aligner, int side, double x, double y) {
    const CameraMap *map = side ? aligner->motion->to : aligner->motion->from;
    const double margin = 2 << aligner->level;
    for (int corner = 0; corner < 4; corner++)
        if (!camera_map_inside(map, x + (corner & 1 ? margin : -margin),
                               y + (corner & 2 ? margin : -margin)))
            return false;
    return !shot_is_masked(aligner->shots[side], (int)x, (int)y);
}

/* The gradient is per pixel of the shot. */
static bool read_gradient(const Aligner *aligner, double x, double y, double gradient[2]) {
    const double step = 1 << aligner->level;
    float around[4];
    for (int side = 0; side < 4; side++)
        if (!pyramid_sample(aligner->pyramids, aligner->level,
                            x + (side == 1) * step - (side == 0) * step,
                            y + (side == 3) * step - (side == 2) * step, &around[side]))
            return false;
    gradient[0] = (around[1] - around[0]) / (2 * step);
    gradient[1] = (around[3] - around[2]) / (2 * step);
    return true;
}

/* Finds the gradient by the ray, in the camera's space, and from that the slopes. */
static bool describe_point(const Aligner *aligner, Point *point) {
    const CameraMap *map = aligner->motion->from;
    double gradient[2], rays[3][3], across[3], down[3], normal[3], duals[2][3], g[3];
    if (!is_usable(aligner, 0, point->x, point->y) ||
        !read_gradient(aligner, point->x, point->y, gradient) ||
        !pyramid_sample(aligner->pyramids, aligner->level, point->x, point->y, &point->value))
        return false;
    for (int at = 2; at >= 0; at--) {
        if (!camera_map_ray(map, point->x + (at == 1), point->y + (at == 2), point->ray))
            return false;
        matrix_apply(&map->from_rig, point->ray, rays[at]);
    }
    const double *r = rays[0];
    vector_set(across, rays[1][0] - r[0], rays[1][1] - r[1], rays[1][2] - r[2]);
    vector_set(down, rays[2][0] - r[0], rays[2][1] - r[1], rays[2][2] - r[2]);
    vector_cross(across, down, normal);
    vector_cross(down, r, duals[0]);
    vector_cross(r, across, duals[1]);
    for (int axis = 0; axis < 3; axis++)
        g[axis] =
            (gradient[0] * duals[0][axis] + gradient[1] * duals[1][axis]) / vector_dot(normal, r);
    const double slopes[PARAMETERS] = {g[2] * r[1] - g[1] * r[2],
                                       g[0] * r[2] - g[2] * r[0],
                                       g[1] * r[0] - g[0] * r[1],
                                       g[0] * r[0],
                                       g[1] * r[1],
                                       g[0] * r[1] + g[1] * r[0],
                                       g[2] * r[0],
                                       g[2] * r[1]};
    for (int index = 0; index < PARAMETERS; index++)
        point->slopes[index] = (float)slopes[index];
    return isfinite(point->slopes[0]);
}

static void pick_point(Aligner *aligner, int left, int top, int side) {
    const int step = DIVIDE_UP(side, CANDIDATES), scale = 1 << aligner->level;
    Point *point = &aligner->points[aligner->count];
    double steepest = -1, gradient[2];
    for (int row = top; row < top + side; row += step)
        for (int column = left; column < left + side; column += step) {
            const double x = (column + 0.5) * scale - 0.5, y = (row + 0.5) * scale - 0.5;
            if (read_gradient(aligner, x, y, gradient) &&
                fabs(gradient[0]) + fabs(gradient[1]) > steepest) {
                steepest = fabs(gradient[0]) + fabs(gradient[1]);
                point->x = x;
                point->y = y;
            }
        }
    aligner->count += steepest >= 0 && describe_point(aligner, point);
}

static void start_level(Aligner *aligner, int level) {
    const PyramidLevel *at = &aligner->pyramids[0].levels[level];
    const int side = 1 + (int)sqrt((double)at->width * at->height / MOST_POINTS);
    aligner->level = level;
    aligner->count = 0;
    aligner->reach = aligner->motion->from->pixels_per_radian / (1 << level);
    aligner->spread = fmin(at->width / (4 * aligner->reach), 1);
    for (int top = 0; top + side <= at->height; top += side)
        for (int left = 0; left + side <= at->width && aligner->count < MOST_POINTS; left += side)
            pick_point(aligner, left, top, side);
}

/* Sets the residuals, and returns their typical size, or infinity if too few points are seen. */
static double measure(Aligner *aligner, const ShotMotion *motion) {
    int counts[RESIDUAL_BINS] = {0}, seen = 0;
    for (Point *point = aligner->points; point < aligner->points + aligner->count; point++) {
        double at[2] = {point->x, point->y};
        float value;
        point->residual = NAN;
        if (!(motion->is_still || ray_position(motion, point->ray, at)) ||
            !is_usable(aligner, 1, at[0], at[1]) ||
            !pyramid_sample(&aligner->pyramids[1], aligner->level, at[0], at[1], &value))
            continue;
        point->residual = value - point->value;
        counts[MIN((int)(4 * fabsf(point->residual)), RESIDUAL_BINS - 1)]++;
        seen++;
    }
    if (seen < MAX(LEAST_POINTS, aligner->count / 3))
        return INFINITY;
    int bin = 0;
    for (int below = 0; below < seen * 2 / 3; bin++)
        below += counts[bin];
    return fmax(bin / 4.0, LEAST_NOISE);
}

/* Returns the mean of Geman and McClure's loss, which lies between 0 and 1. */
static double loss_of(Aligner *aligner, const ShotMotion *motion, double noise) {
    if (isinf(measure(aligner, motion)))
        return 1;
    double sum = 0, seen = 0;
    for (const Point *point = aligner->points; point < aligner->points + aligner->count; point++)
        if (!isnan(point->residual)) {
            const double square = point->residual * point->residual;
            sum += square / (square + 4 * noise * noise);
            seen++;
        }
    return sum / seen;
}

static void move_by(ShotMotion *motion, const double parameters[PARAMETERS]) {
    const Matrix3 change = change_of(motion->from, parameters);
    motion->homography = matrix_product(&motion->homography, &change);
}

/* A turn must lower the loss by more the larger it is, so that a plain picture stays put. */
static void search(Aligner *aligner) {
    const ShotMotion start = *aligner->motion;
    double least = INFINITY;
    for (int down = -SEARCH_REACH; down <= SEARCH_REACH; down++)
        for (int across = -SEARCH_REACH; across <= SEARCH_REACH; across++) {
            ShotMotion turned = start;
            move_by(&turned, (double[PARAMETERS]){down / aligner->reach, across / aligner->reach});
            const double loss = loss_of(aligner, &turned, LEAST_TEXTURE) +
                                0.01 * sqrt(across * across + down * down);
            if (loss < least) {
                least = loss;
                *aligner->motion = turned;
            }
        }
}

/* Takes one step in the first `size` parameters, and returns its length in pixels of the level. */
static double refine(Aligner *aligner, int size) {
    const double noise = measure(aligner, aligner->motion);
    double matrix[PARAMETERS * PARAMETERS] = {0}, step[PARAMETERS] = {0}, length = 0;
    if (isinf(noise))
        return 0;
    for (const Point *point = aligner->points; point < aligner->points + aligner->count; point++) {
        if (isnan(point->residual))
            continue;
        const double spread = 1 + point->residual * point->residual / (4 * noise * noise);
        for (int row = 0; row < size; row++) {
            const double slope = point->slopes[row] / (spread * spread);
            step[row] -= slope * point->residual;
            for (int column = 0; column <= row; column++)
                matrix[row * size + column] += slope * point->slopes[column];
        }
    }
    /* Damping keeps what the pictures leave open from wandering. */
    for (int row = 0; row < size; row++)
        matrix[row * size + row] += noise * noise * aligner->reach * aligner->reach *
                                    (row < TURNS ? 1 : aligner->spread * aligner->spread);
    if (!cholesky_solve(matrix, size, step))
        return 0;
    move_by(aligner->motion, step);
    for (int row = 0; row < size; row++)
        length += fabs(step[row]) * aligner->reach * (row < TURNS ? 1 : aligner->spread);
    return length;
}

/* Shots with no texture in common cannot be told apart, and so they match. */
static bool correlates(Aligner *aligner) {
    if (aligner->count < LEAST_POINTS)
        return true;
    if (isinf(measure(aligner, aligner->motion)))
        return false;
    double seen = 0, sum = 0, squares = 0, errors = 0;
    for (const Point *point = aligner->points; point < aligner->points + aligner->count; point++)
        if (!isnan(point->residual)) {
            seen++;
            sum += point->value;
            squares += point->value * point->value;
            errors += point->residual * point->residual;
        }
    const double variance = (squares - sum * sum / seen) / seen;
    return variance < LEAST_TEXTURE * LEAST_TEXTURE ||
           1 - errors / seen / (2 * variance) > LEAST_CORRELATION;
}

static double largest_shift(const Aligner *aligner) {
    double largest = 0, at[2];
    for (const Point *point = aligner->points; point < aligner->points + aligner->count; point++)
        if (ray_position(aligner->motion, point->ray, at))
            largest = fmax(largest, fmax(fabs(at[0] - point->x), fabs(at[1] - point->y)));
    return largest;
}

/* Resampling blurs, and so it is not done for a motion that is tiny, or that explains the pictures
 * no better than none. Interpolation evens out noise, which flatters any motion a little. */
static void prefer_stillness(Aligner *aligner) {
    ShotMotion *motion = aligner->motion;
    if (motion->from->width != motion->to->width || motion->from->height != motion->to->height)
        return;
    const ShotMotion still = {motion->from, motion->to,
                              back_from(motion->to, &motion->from->from_rig), true};
    const double noise = fmin(measure(aligner, motion), measure(aligner, &still));
    if (largest_shift(aligner) < STILL ||
        (isfinite(noise) &&
         loss_of(aligner, &still, noise) < 1.05 * loss_of(aligner, motion, noise)))
        *motion = still;
}

static bool align(Aligner *aligner) {
    const int top = aligner->pyramids[0].count - 1;
    bool matches = true;
    aligner->motion->homography = IDENTITY;
    aligner->motion->is_still = false;
    for (int level = top; level >= 0; level--) {
        start_level(aligner, level);
        if (level == top)
            search(aligner);
        const int size = level < top - 1 ? PARAMETERS : TURNS;
        for (int step = 0; step < MOST_STEPS && refine(aligner, size) > SETTLED; step++)
            continue;
        if (level == MAX(top - 1, 0))
            matches = correlates(aligner);
    }
    prefer_stillness(aligner);
    return matches;
}

WeftStatus shots_align(const Shot *from, const Shot *to, ShotMotion *motion, bool *matches,
                       WeftError *error) {
    Aligner *aligner = calloc(1, sizeof *aligner);
    if (!aligner)
        return FAIL_MEMORY(error);
    aligner->shots[0] = from;
    aligner->shots[1] = to;
    aligner->motion = motion;
    const WeftStatus status = pyramids_of_pair(aligner->shots, aligner->pyramids, error);
    *matches = !status && align(aligner);
    pyramid_release(&aligner->pyramids[0]);
    pyramid_release(&aligner->pyramids[1]);
    free(aligner);
    return status;
}
