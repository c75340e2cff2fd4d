#include "motion/consensus.h"

#include "base/cholesky.h"
#include "base/rotation.h"
#include "motion/grid.h"

enum { MAX_DRAWS = 96, REFINEMENTS = 3 };

double consensus_miss(const RayPair *pair, const Matrix3 *rotation) {
    double turned[3];
    matrix_apply(rotation, pair->now, turned);
    return rays_apart(turned, pair->then);
}

/* Returns 1 for a pair that fits exactly, falling to 0 at twice the tolerance. */
static double agreement(const RayPair *pair, const Matrix3 *rotation, double tolerance) {
    const double near = 1 - consensus_miss(pair, rotation) * (0.25 / (tolerance * tolerance));
    return near > 0 ? near * near : 0;
}

static double support(const RayPair *pairs, int count, const Matrix3 *rotation, double tolerance) {
    double sum = 0;
    for (int index = 0; index < count; index++)
        sum += pairs[index].weight * agreement(&pairs[index], rotation, tolerance);
    return sum;
}

/* Makes axes from the sum and the difference of two unit rays, which are at right angles. */
static bool axes_of(const double a[3], const double b[3], Matrix3 *axes) {
    vector_set(axes->rows[0], a[0] + b[0], a[1] + b[1], a[2] + b[2]);
    vector_set(axes->rows[1], a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    if (!vector_normalize(axes->rows[0]) || !vector_normalize(axes->rows[1]))
        return false;
    vector_cross(axes->rows[0], axes->rows[1], axes->rows[2]);
    return true;
}

/* Returns false if no rotation suits both pairs. */
static bool rotation_of_two(const RayPair *a, const RayPair *b, double tolerance,
                            Matrix3 *rotation) {
    const double apart = sqrt(rays_apart(a->now, b->now));
    Matrix3 then, now;
    if (apart < 8 * tolerance || apart > 1.99 ||
        fabs(apart - sqrt(rays_apart(a->then, b->then))) > 2 * tolerance ||
        !axes_of(a->then, b->then, &then) || !axes_of(a->now, b->now, &now))
        return false;
    then = matrix_transpose(&then);
    *rotation = matrix_product(&then, &now);
    return true;
}

/* Takes one step of reweighted least squares. */
static Matrix3 refined(const RayPair *pairs, int count, const Matrix3 *rotation, double tolerance) {
    double normal[3][3] = {0}, turn[3] = {0};
    for (int index = 0; index < count; index++) {
        const RayPair *pair = &pairs[index];
        const double weight = pair->weight * agreement(pair, rotation, tolerance);
        if (weight == 0)
            continue;
        double torque[3];
        matrix_undo(rotation, pair->then, torque);
        vector_cross(pair->now, torque, torque);
        for (int row = 0; row < 3; row++) {
            turn[row] += weight * torque[row];
            for (int column = 0; column < 3; column++)
                normal[row][column] +=
                    weight * ((row == column) * (1 + 1e-9) - pair->now[row] * pair->now[column]);
        }
    }
    return cholesky_solve(&normal[0][0], 3, turn) ? rotation_turned(rotation, turn) : *rotation;
}

Matrix3 consensus_rotation(const RayPair *pairs, int count, double tolerance,
                           const Matrix3 *guess) {
    if (count < 2)
        return *guess;
    double total = 0, most = support(pairs, count, guess, tolerance);
    for (int index = 0; index < count; index++)
        total += pairs[index].weight;
    Matrix3 best = *guess;
    /* The search ends once about six draws should have been of two pairs that agree. */
    for (int draw = 0; draw < MAX_DRAWS && draw * most * most < 6 * total * total; draw++) {
        Matrix3 rotation;
        if (!rotation_of_two(&pairs[consensus_sample(2 * draw, count)],
                             &pairs[consensus_sample(2 * draw + 1, count)], tolerance, &rotation))
            continue;
        const double sum = support(pairs, count, &rotation, tolerance);
        if (sum > most) {
            most = sum;
            best = rotation;
        }
    }
    for (int step = 0; step < REFINEMENTS; step++)
        best = refined(pairs, count, &best, tolerance);
    return best;
}
