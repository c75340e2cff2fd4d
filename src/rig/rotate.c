/* Turning a whole rig. */
#include "base/error.h"
#include "rig/rig.h"

/* Hugin's translation has z pointing backwards, and its plane turns with the cameras. */
static void rotate_translation(WeftCamera *camera, const Matrix3 *turn) {
    double *moved = camera->translation, roll;
    if (!moved[0] && !moved[1] && !moved[2])
        return;
    moved[2] = -moved[2];
    matrix_apply(turn, moved, moved);
    moved[2] = -moved[2];
    const Matrix3 back = matrix_transpose(turn);
    Matrix3 plane = matrix_from_pose(camera->plane[0], camera->plane[1], 0);
    plane = matrix_product(&plane, &back);
    matrix_to_pose(&plane, &camera->plane[0], &camera->plane[1], &roll);
}

WeftStatus weft_rig_rotate(WeftRig *rig, double yaw, double pitch, double roll, WeftError *error) {
    if (!rig || !(fabs(yaw) + fabs(pitch) + fabs(roll) <= 1e9))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a rig and three angles are needed");
    if (!yaw && !pitch && !roll)
        return WEFT_OK;
    const Matrix3 turn = matrix_from_pose(yaw, pitch, roll), back = matrix_transpose(&turn);
    for (RigCamera *entry = rig->cameras; entry < rig->cameras + rig->camera_count; entry++) {
        WeftCamera *camera = &entry->current;
        const Matrix3 pose = matrix_product(&entry->map.from_rig, &back);
        matrix_to_pose(&pose, &camera->yaw, &camera->pitch, &camera->roll);
        matrix_apply(&turn, camera->position, camera->position);
        rotate_translation(camera, &turn);
        camera_map_init_native(&entry->map, camera, rig->distance);
    }
    for (WeftPin *pin = rig->pins; pin < rig->pins + rig->pin_count; pin++)
        matrix_apply(&turn, pin->direction, pin->direction);
    return WEFT_OK;
}
