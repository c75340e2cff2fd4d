#include "import/pose.h"

#include "base/rotation.h"

#include <string.h>

Pose pose_inverse(Pose pose) {
    Pose inverse = {.rotation = matrix_transpose(&pose.rotation)};
    for (int row = 0; row < 3; row++)
        inverse.shift[row] = -vector_dot(inverse.rotation.rows[row], pose.shift);
    return inverse;
}

Pose pose_product(Pose second, Pose first) {
    Pose product = {.rotation = matrix_product(&second.rotation, &first.rotation)};
    for (int row = 0; row < 3; row++)
        product.shift[row] = vector_dot(second.rotation.rows[row], first.shift) + second.shift[row];
    return product;
}

static WeftStatus set_pose(Pose pose, WeftCamera *camera, WeftError *error) {
    double rows[3][4];
    for (int row = 0; row < 3; row++) {
        memcpy(rows[row], pose.rotation.rows[row], sizeof pose.rotation.rows[row]);
        rows[row][3] = pose.shift[row];
    }
    return weft_camera_set_pose(camera, (const double *)rows, error);
}

static Pose checked(Node source, Pose pose) {
    WeftCamera trial;
    weft_camera_defaults(&trial, sizeof trial);
    if (set_pose(pose, &trial, NULL))
        node_fail(source, WEFT_ERROR_DATA, "does not hold a rotation");
    return pose;
}

Pose pose_read_matrix(Node node) {
    double numbers[16] = {[15] = 1};
    const int count = node_numbers(node, numbers, 16);
    if (count != 12 && count != 16)
        node_fail(node, WEFT_ERROR_DATA, "has %d numbers, and needs 4 rows of 4", count);
    if (fabs(numbers[12]) + fabs(numbers[13]) + fabs(numbers[14]) + fabs(numbers[15] - 1) > 1e-6)
        node_fail(node, WEFT_ERROR_DATA, "does not end in the row 0 0 0 1; it may be transposed");
    Pose pose;
    for (int row = 0; row < 3; row++) {
        memcpy(pose.rotation.rows[row], numbers + 4 * row, sizeof pose.rotation.rows[row]);
        pose.shift[row] = numbers[4 * row + 3];
    }
    return checked(node, pose);
}

Pose pose_read_rotation_and_shift(Node rotation, Node shift) {
    Pose pose;
    double numbers[9];
    node_exact_numbers(rotation, numbers, 9);
    memcpy(pose.rotation.rows, numbers, sizeof numbers);
    node_exact_numbers(shift, pose.shift, 3);
    return checked(rotation, pose);
}

Pose pose_from_quaternion(Node source, const double quaternion[4]) {
    const double w = quaternion[0], x = quaternion[1], y = quaternion[2], z = quaternion[3];
    const double square = w * w + x * x + y * y + z * z;
    if (!(fabs(sqrt(square) - 1) <= 0.01))
        node_fail(source, WEFT_ERROR_DATA, "has a quaternion of length %g, and needs one of 1",
                  sqrt(square));
    return (Pose){.rotation = rotation_from_quaternion(w, x, y, z)};
}

void pose_give(Importer *importer, Pose pose, WeftCamera *camera) {
    if (!import_failed(importer))
        set_pose(pose, camera, &importer->failure);
}

void pose_centre_rig(Importer *importer) {
    const int count = weft_rig_camera_count(importer->rig);
    double mean[3] = {0};
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(importer->rig, index, &camera, sizeof camera); index++)
        for (int axis = 0; axis < 3; axis++)
            mean[axis] += camera.position[axis] / count;
    for (int index = 0; index < count && !import_failed(importer); index++) {
        weft_rig_get_camera(importer->rig, index, &camera, sizeof camera);
        for (int axis = 0; axis < 3; axis++)
            camera.position[axis] -= mean[axis];
        weft_rig_set_camera(importer->rig, index, &camera, &importer->failure);
    }
}
