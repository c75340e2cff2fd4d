/* A camera's pose as a matrix. */
#include <weft/rig.h>

#include "base/error.h"
#include "base/params.h"
#include "base/vector.h"

static WeftStatus read_camera(WeftCamera *ours, const WeftCamera *theirs, WeftError *error) {
    weft_camera_defaults(ours, sizeof *ours);
    return params_read(ours, sizeof *ours, theirs, error);
}

WeftStatus weft_camera_set_pose(WeftCamera *camera, const double pose[12], WeftError *error) {
    WeftCamera next;
    if (!camera || !pose)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a camera and a pose are needed");
    TRY(read_camera(&next, camera, error));
    Matrix3 from_rig;
    for (int axis = 0; axis < 3; axis++) {
        vector_set(from_rig.rows[axis], pose[axis], pose[4 + axis], pose[8 + axis]);
        next.position[axis] = pose[4 * axis + 3];
    }
    if (!matrix_is_rotation(&from_rig) || !isfinite(vector_dot(next.position, next.position)))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the pose is not a rotation and a position: its axes must have length 1, be at "
                    "right angles and be right-handed");
    matrix_to_pose(&from_rig, &next.yaw, &next.pitch, &next.roll);
    params_write(camera, camera->size, &next, sizeof next);
    return WEFT_OK;
}

bool weft_camera_get_pose(const WeftCamera *camera, double pose[12]) {
    WeftCamera whole;
    if (!camera || !pose || read_camera(&whole, camera, NULL))
        return false;
    const Matrix3 from_rig = matrix_from_pose(whole.yaw, whole.pitch, whole.roll);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            pose[4 * row + column] = column < 3 ? from_rig.rows[column][row] : whole.position[row];
    return true;
}
