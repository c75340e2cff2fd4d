#include "base/rotation.h"

Matrix3 rotation_from_quaternion(double w, double x, double y, double z) {
    const double s = 2 / (w * w + x * x + y * y + z * z);
    return (Matrix3){{{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
                      {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
                      {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)}}};
}

Matrix3 rotation_from_vector(const double vector[3]) {
    const double angle = sqrt(vector_dot(vector, vector));
    const SinCos half = exact_sincos(angle / 2);
    const double scale = angle > 1e-12 ? half.sin / angle : 0.5;
    return rotation_from_quaternion(half.cos, scale * vector[0], scale * vector[1],
                                    scale * vector[2]);
}

/* For a rotation, this is 4 q q^T of its quaternion q. For moments, it is Horn's matrix plus the
 * identity, and its dominant eigenvector is the quaternion that fits best. */
static void quaternion_products(const Matrix3 *matrix, double products[4][4]) {
    const double(*m)[3] = matrix->rows, trace = m[0][0] + m[1][1] + m[2][2];
    products[0][0] = 1 + trace;
    for (int row = 0; row < 3; row++) {
        const int next = (row + 1) % 3, last = (row + 2) % 3;
        products[0][1 + row] = products[1 + row][0] = m[last][next] - m[next][last];
        for (int column = 0; column < 3; column++)
            products[1 + row][1 + column] =
                m[row][column] + m[column][row] + (row == column ? 1 - trace : 0);
    }
}

/* Every row of q q^T is a multiple of q, and this one is the most accurate. */
static int longest_row(double products[4][4]) {
    int longest = 0;
    for (int row = 1; row < 4; row++)
        if (products[row][row] > products[longest][longest])
            longest = row;
    return longest;
}

void rotation_to_vector(const Matrix3 *rotation, double vector[3]) {
    double products[4][4];
    quaternion_products(rotation, products);
    const double *q = products[longest_row(products)], sine = sqrt(vector_dot(q + 1, q + 1));
    const double scale = sine > 0 ? copysign(2 * exact_atan2(sine, fabs(q[0])), q[0]) / sine : 0;
    vector_set(vector, scale * q[1], scale * q[2], scale * q[3]);
}

void rotation_between(const Matrix3 *from, const Matrix3 *to, double vector[3]) {
    const Matrix3 back = matrix_transpose(from), turn = matrix_product(&back, to);
    rotation_to_vector(&turn, vector);
}

/* The Frobenius norm of the difference is sqrt(8) times the sine of half the angle. */
double rotation_difference(const Matrix3 *a, const Matrix3 *b) {
    double squares = 0;
    for (int entry = 0; entry < 9; entry++) {
        const double step = a->rows[entry / 3][entry % 3] - b->rows[entry / 3][entry % 3];
        squares += step * step;
    }
    return 2 * exact_asin(sqrt(squares / 8));
}

Matrix3 rotation_turned(const Matrix3 *from, const double vector[3]) {
    const Matrix3 turn = rotation_from_vector(vector);
    return matrix_product(from, &turn);
}

Matrix3 rotation_aligning(const double from[3], const double to[3]) {
    double axis[3];
    vector_cross(from, to, axis);
    const double w = sqrt(vector_dot(from, from) * vector_dot(to, to)) + vector_dot(from, to);
    if (w > 1e-12 * fabs(vector_dot(from, to)))
        return rotation_from_quaternion(w, axis[0], axis[1], axis[2]);
    /* Opposite directions take half a turn. It is a roll if it can be, so that ahead stays so. */
    const double ahead[3] = {0, 0, 1}, right[3] = {1, 0, 0};
    vector_cross(from, fabs(from[2]) < fabs(from[0]) + fabs(from[1]) ? ahead : right, axis);
    vector_cross(axis, from, axis);
    return vector_normalize(axis) ? rotation_from_quaternion(0, axis[0], axis[1], axis[2])
                                  : IDENTITY;
}

/* Replaces a symmetric matrix by its square, scaled to a trace of 1. */
static void square(double matrix[4][4]) {
    double squared[4][4] = {0}, trace = 0;
    for (int entry = 0; entry < 64; entry++)
        squared[entry / 16][entry / 4 % 4] +=
            matrix[entry / 16][entry % 4] * matrix[entry % 4][entry / 4 % 4];
    for (int row = 0; row < 4; row++)
        trace += squared[row][row];
    for (int entry = 0; entry < 16; entry++)
        matrix[entry / 4][entry % 4] = squared[entry / 4][entry % 4] / trace;
}

Matrix3 rotation_fit(const Matrix3 *moments) {
    double size = 0, products[4][4];
    for (int entry = 0; entry < 9; entry++)
        size += fabs(moments->rows[entry / 3][entry % 3]);
    /* Scaled so, no eigenvalue is negative, and squaring leaves only the largest. */
    Matrix3 scaled;
    for (int entry = 0; entry < 9; entry++)
        scaled.rows[entry / 3][entry % 3] = size ? moments->rows[entry / 3][entry % 3] / size : 0;
    quaternion_products(&scaled, products);
    for (int step = 0; step < 40; step++)
        square(products);
    const double *q = products[longest_row(products)];
    return rotation_from_quaternion(q[0], q[1], q[2], q[3]);
}
