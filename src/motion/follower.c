#include "motion/follower.h"

/* The time constants of the filters, in seconds. The last is for a level that nothing settles,
 * which then follows the rig's own so slowly that only drift is taken out. */
#define HEADING_SECONDS 0.4
#define LEVEL_SECONDS 1.5
#define AT_LARGE_SECONDS 6.0

Follower follower_start(bool locks, bool levels, const double up[3]) {
    Follower follower = {.locks = locks, .levels = levels, .knows_up = up, .attitude = IDENTITY};
    vector_add(follower.up, 1, up ? up : STRAIGHT_UP);
    follower.smooth_up = lowpass_at(follower.up);
    follower.horizon = horizon_start(&follower.attitude, follower.up);
    follower.heading = follower.horizon.heading;
    follower.smooth_heading = lowpass_at((const double[3]){follower.heading});
    return follower;
}

void follower_step(Follower *follower, const Matrix3 *turn, double seconds) {
    follower->attitude = matrix_product(&follower->attitude, turn);
    if (!follower->knows_up && !follower->locks)
        matrix_apply(&follower->attitude, STRAIGHT_UP, follower->up);
    double up[3] = {follower->up[0], follower->up[1], follower->up[2]};
    lowpass_step(&follower->smooth_up, seconds,
                 follower->knows_up ? LEVEL_SECONDS
                 : follower->levels ? AT_LARGE_SECONDS
                                    : HEADING_SECONDS,
                 up);
    horizon_step(&follower->horizon, &follower->attitude, up, seconds);
    double heading[3] = {follower->horizon.heading};
    lowpass_step(&follower->smooth_heading, seconds, HEADING_SECONDS, heading);
    if (!follower->locks)
        follower->heading = heading[0];
}

void follower_see_up(Follower *follower, const double up[3], double share) {
    double change[3];
    matrix_apply(&follower->attitude, up, change);
    vector_add(change, -1, follower->up);
    vector_add(follower->up, follower->knows_up ? share : 1, change);
    follower->knows_up = true;
}

Matrix3 follower_to_world(const Follower *follower) {
    return horizon_facing(&follower->horizon.to_level, follower->heading);
}
