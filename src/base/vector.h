/* Directions and rotations in space: x right, y down, z ahead. */
#ifndef WEFT_BASE_VECTOR_H
#define WEFT_BASE_VECTOR_H

#include <math.h>
#include <stdbool.h>

#include "base/exact_math.h"

typedef struct Matrix3 {
    double rows[3][3];
} Matrix3;

#define IDENTITY ((Matrix3){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

static inline double vector_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void vector_set(double vector[3], double x, double y, double z) {
    vector[0] = x;
    vector[1] = y;
    vector[2] = z;
}

/* Adds a multiple of a vector to `sum`, which may be that vector. */
static inline void vector_add(double sum[3], double scale, const double vector[3]) {
    vector_set(sum, sum[0] + scale * vector[0], sum[1] + scale * vector[1],
               sum[2] + scale * vector[2]);
}

/* In this and the following functions, the result may be one of the arguments. */
static inline void vector_cross(const double a[3], const double b[3], double result[3]) {
    vector_set(result, a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
               a[0] * b[1] - a[1] * b[0]);
}

/* Returns false if the vector's length is zero or not finite. */
static inline bool vector_normalize(double vector[3]) {
    const double scale = 1 / sqrt(vector_dot(vector, vector));
    vector_set(vector, vector[0] * scale, vector[1] * scale, vector[2] * scale);
    return scale > 0 && isfinite(scale);
}

/* Returns the angle between two vectors in radians. It is accurate for small angles too. */
static inline double vector_angle(const double a[3], const double b[3]) {
    double normal[3];
    vector_cross(a, b, normal);
    return exact_atan2(sqrt(vector_dot(normal, normal)), vector_dot(a, b));
}

static inline void matrix_apply(const Matrix3 *matrix, const double vector[3], double result[3]) {
    vector_set(result, vector_dot(matrix->rows[0], vector), vector_dot(matrix->rows[1], vector),
               vector_dot(matrix->rows[2], vector));
}

/* Applies the transpose, which undoes a rotation. */
static inline void matrix_undo(const Matrix3 *matrix, const double vector[3], double result[3]) {
    const double(*m)[3] = matrix->rows, x = vector[0], y = vector[1], z = vector[2];
    vector_set(result, m[0][0] * x + m[1][0] * y + m[2][0] * z,
               m[0][1] * x + m[1][1] * y + m[2][1] * z, m[0][2] * x + m[1][2] * y + m[2][2] * z);
}

static inline Matrix3 matrix_transpose(const Matrix3 *matrix) {
    Matrix3 result;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            result.rows[row][column] = matrix->rows[column][row];
    return result;
}

/* This allows for a matrix that was typed with a few digits. */
static inline bool matrix_is_rotation(const Matrix3 *matrix) {
    const double tolerance = 0.01;
    double third[3];
    vector_cross(matrix->rows[0], matrix->rows[1], third);
    bool is_close = vector_dot(third, matrix->rows[2]) > 0;
    for (int row = 0; row < 3; row++)
        for (int other = 0; other <= row; other++)
            is_close &= fabs(vector_dot(matrix->rows[row], matrix->rows[other]) - (row == other)) <=
                        2 * tolerance;
    return is_close;
}

/* Returns the matrix that applies `first`, and then `second`. */
static inline Matrix3 matrix_product(const Matrix3 *second, const Matrix3 *first) {
    Matrix3 product;
    for (int row = 0; row < 3; row++)
        matrix_undo(first, second->rows[row], product.rows[row]);
    return product;
}

/* Returns the rotation from the rig's space to that of a camera with this pose, in degrees. Its
 * rows are the camera's axes. */
static inline Matrix3 matrix_from_pose(double yaw, double pitch, double roll) {
    const SinCos y = exact_sincos_degrees(yaw), p = exact_sincos_degrees(pitch),
                 r = exact_sincos_degrees(roll);
    const Matrix3 by_yaw = {{{y.cos, 0, -y.sin}, {0, 1, 0}, {y.sin, 0, y.cos}}};
    const Matrix3 by_pitch = {{{1, 0, 0}, {0, p.cos, p.sin}, {0, -p.sin, p.cos}}};
    const Matrix3 by_roll = {{{r.cos, r.sin, 0}, {-r.sin, r.cos, 0}, {0, 0, 1}}};
    const Matrix3 by_yaw_and_pitch = matrix_product(&by_pitch, &by_yaw);
    return matrix_product(&by_roll, &by_yaw_and_pitch);
}

/* The inverse of matrix_from_pose. For a camera that looks straight up or down, the roll makes up
 * for whatever yaw is found. */
static inline void matrix_to_pose(const Matrix3 *from_rig, double *yaw, double *pitch,
                                  double *roll) {
    const double *ahead = from_rig->rows[2], *right = from_rig->rows[0];
    *yaw = DEGREES(exact_atan2(ahead[0], ahead[2])) + 0.0;
    *pitch = DEGREES(exact_atan2(-ahead[1], sqrt(ahead[0] * ahead[0] + ahead[2] * ahead[2]))) + 0.0;
    const Matrix3 aimed = matrix_from_pose(*yaw, *pitch, 0);
    *roll =
        DEGREES(exact_atan2(vector_dot(right, aimed.rows[1]), vector_dot(right, aimed.rows[0]))) +
        0.0;
}

#endif
