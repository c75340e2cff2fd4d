/* Rotations as matrices and as rotation vectors, whose length is the angle in radians. */
#ifndef WEFT_BASE_ROTATION_H
#define WEFT_BASE_ROTATION_H

#include "base/vector.h"

/* The quaternion may have any length but 0. */
Matrix3 rotation_from_quaternion(double w, double x, double y, double z);

/* The right-handed rotation about the vector. */
Matrix3 rotation_from_vector(const double vector[3]);
void rotation_to_vector(const Matrix3 *rotation, double vector[3]);

/* Gives the vector of the turn that, applied before `from`, makes it `to`. If both take a rig's
 * axes to the world's, that is how the rig has turned, in its own axes. */
void rotation_between(const Matrix3 *from, const Matrix3 *to, double vector[3]);

/* Returns the angle between two rotations, in radians. It is accurate for small angles too. */
double rotation_difference(const Matrix3 *a, const Matrix3 *b);

/* Returns the rotation that applies the turn first, and then `from`. */
Matrix3 rotation_turned(const Matrix3 *from, const double vector[3]);

/* Returns the smallest rotation that takes one direction to another. */
Matrix3 rotation_aligning(const double from[3], const double to[3]);

/* Returns the rotation R that brings vectors a nearest to their partners b, where `moments` is the
 * sum of the products b a^T. */
Matrix3 rotation_fit(const Matrix3 *moments);

#endif
