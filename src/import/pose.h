/* Rigid motions, as calibrations write them. */
#ifndef WEFT_IMPORT_POSE_H
#define WEFT_IMPORT_POSE_H

#include "base/vector.h"
#include "import/node.h"

/* It turns a point, and then shifts it. */
typedef struct Pose {
    Matrix3 rotation;
    double shift[3];
} Pose;

Pose pose_inverse(Pose pose);

/* Returns the pose that applies `first`, and then `second`. */
Pose pose_product(Pose second, Pose first);

/* Reads a 4x4 or a 3x4 matrix. */
Pose pose_read_matrix(Node node);
Pose pose_read_rotation_and_shift(Node rotation, Node shift);

/* The quaternion is Hamilton's w, x, y, z. `source` is named if it is no rotation. */
Pose pose_from_quaternion(Node source, const double quaternion[4]);

/* The pose takes a point from the camera's axes to the rig's. */
void pose_give(Importer *importer, Pose pose, WeftCamera *camera);

/* Moves the rig's origin to the mean of its cameras' positions. */
void pose_centre_rig(Importer *importer);

#endif
