#include "calib/pair_fit.h"

#include "base/cholesky.h"

enum { MAX_RAYS = 128, DRAWS = 400, TRIALS = 60, REFINEMENTS = 3 };

typedef struct RayPair {
    double from[3], to[3];
    double tolerance; /* In radians. */
} RayPair;

/* Gives each pair its weight as an inlier, and returns their sum. */
static double weigh_inliers(const RayPair *pairs, int count, const Matrix3 *rotation,
                            double *restrict weights) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        double rotated[3];
        matrix_apply(rotation, pairs[i].from, rotated);
        weights[i] =
            MAX(1 - (2 - 2 * vector_dot(rotated, pairs[i].to)) / square(pairs[i].tolerance), 0);
        sum += weights[i];
    }
    return sum;
}

static bool frame_of(const double a[3], const double b[3], Matrix3 *frame) {
    const double middle[3] = {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
    return rotation_from_axes(middle, b, frame);
}

static double chord(const double a[3], const double b[3]) {
    return sqrt(MAX(2 - 2 * vector_dot(a, b), 0));
}

/* Finds the rotation from a minimal sample of two matches. A rotation preserves distances, which
 * rejects most samples at once. */
static bool rotation_of_two(const RayPair *a, const RayPair *b, Matrix3 *rotation) {
    const double apart = chord(a->from, b->from);
    Matrix3 from, to;
    if (apart < 2 * a->tolerance || fabs(apart - chord(a->to, b->to)) > a->tolerance ||
        !frame_of(a->from, b->from, &from) || !frame_of(a->to, b->to, &to))
        return false;
    to = matrix_transpose(&to);
    *rotation = matrix_product(&to, &from);
    return true;
}

/* Takes one Gauss-Newton step on the inliers. */
static Matrix3 refine_rotation(const RayPair *pairs, const double *weights, int count,
                               const Matrix3 *rotation) {
    double normal[9] = {0}, step[3] = {0};
    for (int i = 0; i < count; i++) {
        double rotated[3], gradient[3];
        const double weight = weights[i];
        if (weight == 0)
            continue;
        matrix_apply(rotation, pairs[i].from, rotated);
        vector_cross(rotated, pairs[i].to, gradient);
        for (int j = 0; j < 3; j++) {
            step[j] += weight * gradient[j];
            for (int k = 0; k <= j; k++)
                normal[3 * j + k] += weight * ((j == k) - rotated[j] * rotated[k]);
        }
    }
    if (!cholesky_solve(normal, 3, step))
        return *rotation;
    const Matrix3 update = rotation_from_vector(step);
    return matrix_product(&update, rotation);
}

PairFit pair_fit(const Matches *matches, const Lens *first, const Lens *second, double tolerance) {
    RayPair pairs[MAX_RAYS];
    const int taken = MIN(matches->count, MAX_RAYS);
    int count = 0;
    for (int i = 0; i < taken; i++) {
        const Match *match = &matches->items[i * matches->count / taken];
        RayPair *pair = &pairs[count];
        if (!lens_unproject(first, match->at[0], pair->from) ||
            !lens_unproject(second, match->at[1], pair->to))
            continue;
        /* A rectilinear lens magnifies towards its edges. */
        const double cosine = second->fisheye ? 1 : pair->to[2];
        pair->tolerance = tolerance / second->focal * cosine * sqrt(cosine);
        count++;
    }
    PairFit best = {IDENTITY, 0};
    uint64_t random = 1;
    for (int draw = 0, trial = 0; count > 1 && draw < DRAWS && trial < TRIALS; draw++) {
        const RayPair *a = &pairs[random_below(&random, count)];
        const RayPair *b = &pairs[random_below(&random, count)];
        PairFit fit;
        if (!rotation_of_two(a, b, &fit.rotation))
            continue;
        trial++;
        double weights[MAX_RAYS];
        if (weigh_inliers(pairs, count, &fit.rotation, weights) < 0.9 * best.score)
            continue;
        for (int round = 0; round < REFINEMENTS; round++) {
            fit.rotation = refine_rotation(pairs, weights, count, &fit.rotation);
            fit.score = weigh_inliers(pairs, count, &fit.rotation, weights);
        }
        if (fit.score > best.score)
            best = fit;
        if (best.score > 0.9 * count)
            break;
    }
    best.score *= (double)matches->count / MAX(taken, 1);
    return best;
}
