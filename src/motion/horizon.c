#include "motion/horizon.h"

#include "base/rotation.h"

static void set_level(Horizon *horizon, const Matrix3 *attitude, const double up[3]) {
    double seen[3];
    matrix_apply(&horizon->correction, up, seen);
    if (vector_normalize(seen)) {
        const Matrix3 turn = rotation_aligning(seen, STRAIGHT_UP);
        horizon->correction = matrix_product(&turn, &horizon->correction);
    }
    horizon->to_level = matrix_product(&horizon->correction, attitude);
}

/* Gives where the rig faces, by its front and its side together, so that neither pitch nor roll
 * counts as a turn. Returns the weight of that, which falls to 0 as the front points up or down. */
static double find_facing(const Matrix3 *to_level, double *angle) {
    const double(*m)[3] = to_level->rows;
    const double right = m[0][2] - m[1][1] * m[2][0], ahead = m[2][2] + m[1][1] * m[0][0];
    *angle = exact_atan2(right, ahead);
    return right * right + ahead * ahead;
}

Horizon horizon_start(const Matrix3 *attitude, const double up[3]) {
    Horizon horizon = {.correction = IDENTITY};
    set_level(&horizon, attitude, up);
    find_facing(&horizon.to_level, &horizon.heading);
    return horizon;
}

/* The heading goes with the rig's turn about the vertical, which has no singular pose. It is drawn
 * to where the rig faces, so that it does not wander. */
void horizon_step(Horizon *horizon, const Matrix3 *attitude, const double up[3], double seconds) {
    const Matrix3 before = horizon->to_level;
    set_level(horizon, attitude, up);
    double turn[3], facing;
    rotation_between(&before, &horizon->to_level, turn);
    horizon->heading += vector_dot(before.rows[1], turn);
    const double pull = fmin(seconds * find_facing(&horizon->to_level, &facing), 1);
    horizon->heading += pull * remainder(facing - horizon->heading, 2 * EXACT_PI);
}

Matrix3 horizon_facing(const Matrix3 *to_level, double heading) {
    const Matrix3 turn = matrix_from_pose(DEGREES(heading), 0, 0);
    return matrix_product(&turn, to_level);
}
