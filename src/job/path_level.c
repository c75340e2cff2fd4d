/* Carries key frames from the world of one level into that of another. */
#include "base/vector.h"

#include <weft/path.h>

/* Returns the rotation from the rig's axes to those of a view with these angles. */
static Matrix3 axes_in_rig(double yaw, double pitch, double roll, const double level[3]) {
    const Matrix3 levelled = matrix_from_pose(level[0], level[1], level[2]);
    const Matrix3 aimed = matrix_from_pose(yaw, pitch, roll);
    return matrix_product(&aimed, &levelled);
}

void weft_path_find_level(const WeftKeyFrame *key, double level[3]) {
    if (!key || !level)
        return;
    const Matrix3 axes = axes_in_rig(key->yaw, key->pitch, key->roll, level);
    /* Two levels have this direction down. The one with less pitch still faces the rig's front. */
    const double *down = axes.rows[1], side = down[1] < 0 ? -1 : 1;
    level[0] = 0;
    level[1] = DEGREES(exact_atan2(side * down[2], side * down[1]));
    level[2] = DEGREES(exact_atan2(-down[0], side * sqrt(down[1] * down[1] + down[2] * down[2])));
}

/* A key's yaw or roll, before and after the change. */
typedef struct Change {
    double before, after;
} Change;

/* A step of a whole turn or more says that the path goes round. So an angle keeps the turns that it
 * had, and a step that went the short way must not grow into one. */
static double keep_turns(double before, double after, Change *previous) {
    if (fabs(before) > 180)
        after = before + remainder(after - before, 360);
    if (fabs(before - previous->before) < 360 - 1e-9 && fabs(after - previous->after) > 359)
        after = previous->after + remainder(after - previous->after, 360);
    *previous = (Change){before, after};
    return after;
}

void weft_path_change_level(WeftKeyFrame *keys, int count, const double from[3],
                            const double to[3]) {
    if (!keys || !from || !to || (from[0] == to[0] && from[1] == to[1] && from[2] == to[2]))
        return;
    const Matrix3 levelled = matrix_from_pose(to[0], to[1], to[2]);
    const Matrix3 back = matrix_transpose(&levelled);
    Change last_yaw = {NAN, NAN}, last_roll = {NAN, NAN};
    for (WeftKeyFrame *key = keys; key < keys + count; key++) {
        const Matrix3 in_rig = axes_in_rig(key->yaw, key->pitch, key->roll, from);
        const Matrix3 axes = matrix_product(&in_rig, &back);
        double yaw, roll;
        matrix_to_pose(&axes, &yaw, &key->pitch, &roll);
        key->yaw = keep_turns(key->yaw, yaw, &last_yaw);
        key->roll = keep_turns(key->roll, roll, &last_roll);
    }
}
