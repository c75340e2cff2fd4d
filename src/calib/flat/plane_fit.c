#include "calib/flat/plane_fit.h"

#include "base/cholesky.h"
#include "calib/flat/mosaic.h"

enum { MAX_POINTS = 128, DRAWS = 100, REFINEMENTS = 5, UNKNOWNS = 8 };

/* One picture's pixels may be up to this many times as large as another's. */
#define MOST_ZOOM 8.0
/* A homography keeps near the similarity where a thin overlap says nothing. It does so with this
 * fraction of a match's weight. */
#define STIFFNESS 0.01

/* The points are in units of the second picture's half side, and so is the tolerance. */
typedef struct Points {
    double from[MAX_POINTS][2], to[MAX_POINTS][2];
    int count;
    double tolerance;
} Points;

static double inlier_weight(const Points *points, int index, const Matrix3 *transform,
                            double tolerance) {
    double mapped[2];
    if (!homography_apply(transform, points->from[index], mapped))
        return 0;
    return MAX(1 - square(distance_2d(mapped, points->to[index]) / tolerance), 0);
}

static double score(const Points *points, const Matrix3 *transform) {
    double sum = 0;
    for (int i = 0; i < points->count; i++)
        sum += inlier_weight(points, i, transform, points->tolerance);
    return sum;
}

/* This is weighted least squares. It fails if the points that count lie too close together. */
static bool fit_similarity(const Points *points, const double *weights, Matrix3 *similarity) {
    double total = 1e-300, from[2] = {0}, to[2] = {0}, spread = 0, cosine = 0, sine = 0;
    for (int i = 0; i < points->count; i++)
        total += weights[i];
    for (int i = 0; i < points->count; i++)
        for (int axis = 0; weights[i] && axis < 2; axis++) {
            from[axis] += weights[i] / total * points->from[i][axis];
            to[axis] += weights[i] / total * points->to[i][axis];
        }
    for (int i = 0; i < points->count; i++) {
        const double x = points->from[i][0] - from[0], y = points->from[i][1] - from[1];
        spread += weights[i] * (x * x + y * y);
        cosine += weights[i] * (x * points->to[i][0] + y * points->to[i][1]);
        sine += weights[i] * (x * points->to[i][1] - y * points->to[i][0]);
    }
    const double zoom = length_2d(cosine, sine) / MAX(spread, 1e-12);
    if (!(spread > 1e-4 * total && zoom > 1 / MOST_ZOOM && zoom < MOST_ZOOM))
        return false;
    cosine /= spread;
    sine /= spread;
    *similarity = (Matrix3){{{cosine, -sine, to[0] - cosine * from[0] + sine * from[1]},
                             {sine, cosine, to[1] - sine * from[0] - cosine * from[1]},
                             {0, 0, 1}}};
    return true;
}

static void find_similarity(const Points *points, PlaneFit *best) {
    uint64_t random = 1;
    for (int draw = 0; draw < DRAWS && best->similarity_score < 0.8 * points->count; draw++) {
        double weights[MAX_POINTS] = {0};
        weights[random_below(&random, points->count)] = 1;
        weights[random_below(&random, points->count)] = 1;
        Matrix3 similarity;
        for (int round = 0; round < 3 && fit_similarity(points, weights, &similarity); round++) {
            const double found = score(points, &similarity);
            if (found < 0.8 * best->similarity_score)
                break;
            if (found > best->similarity_score)
                *best = (PlaneFit){similarity, similarity, found, found};
            for (int i = 0; i < points->count; i++)
                weights[i] = inlier_weight(points, i, &similarity, points->tolerance);
        }
    }
}

/* This is the direct linear transform, on the inliers of `homography`. */
static bool fit_homography(const Points *points, const Matrix3 *similarity, double tolerance,
                           Matrix3 *homography) {
    double normal[UNKNOWNS * UNKNOWNS] = {0}, solved[UNKNOWNS];
    for (int j = 0; j < UNKNOWNS; j++) {
        normal[j * UNKNOWNS + j] = STIFFNESS;
        solved[j] = STIFFNESS * similarity->rows[j / 3][j % 3];
    }
    for (int i = 0; i < points->count; i++) {
        const double weight = inlier_weight(points, i, homography, tolerance);
        const double x = points->from[i][0], y = points->from[i][1];
        for (int axis = 0; weight && axis < 2; axis++) {
            const double to = points->to[i][axis];
            double row[UNKNOWNS] = {[6] = -to * x, [7] = -to * y};
            vector_set(axis ? row + 3 : row, x, y, 1);
            for (int j = 0; j < UNKNOWNS; j++) {
                solved[j] += weight * row[j] * to;
                for (int k = 0; k <= j; k++)
                    normal[j * UNKNOWNS + k] += weight * row[j] * row[k];
            }
        }
    }
    if (!cholesky_solve(normal, UNKNOWNS, solved))
        return false;
    for (int j = 0; j < UNKNOWNS; j++)
        homography->rows[j / 3][j % 3] = solved[j];
    return true;
}

/* The inliers are chosen loosely at first, so that they can spread over the overlap. */
static void find_homography(const Points *points, PlaneFit *best) {
    Matrix3 homography = best->similarity;
    for (int round = REFINEMENTS; round > 0; round--) {
        if (!fit_homography(points, &best->similarity, round * points->tolerance, &homography))
            return;
        const double found = score(points, &homography);
        if (found > best->score) {
            best->homography = homography;
            best->score = found;
        }
    }
}

static void change_units(const double scales[2], Matrix3 *transform) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            transform->rows[i][j] *= (j < 2 ? scales[0] : 1) / (i < 2 ? scales[1] : 1);
}

PlaneFit plane_fit(const Matches *matches, const Lens *first, const Lens *second,
                   double tolerance) {
    const double scales[2] = {first->focal / second->unit, second->focal / second->unit};
    const int taken = MIN(matches->count, MAX_POINTS);
    Points points = {.tolerance = tolerance / second->unit};
    for (int i = 0; i < taken; i++) {
        const Match *match = &matches->items[i * matches->count / taken];
        double *from = points.from[points.count], *to = points.to[points.count];
        if (!point_of_position(first, match->at[0], from) ||
            !point_of_position(second, match->at[1], to))
            continue;
        for (int axis = 0; axis < 2; axis++) {
            from[axis] *= scales[0];
            to[axis] *= scales[1];
        }
        points.count++;
    }
    PlaneFit best = {IDENTITY, IDENTITY, 0, 0};
    find_similarity(&points, &best);
    if (best.score > 0)
        find_homography(&points, &best);
    change_units(scales, &best.similarity);
    change_units(scales, &best.homography);
    best.similarity_score *= (double)matches->count / MAX(taken, 1);
    best.score *= (double)matches->count / MAX(taken, 1);
    return best;
}
