#include "calib/numeric.h"

#include <stdlib.h>

Matrix3 rotation_relative(const Matrix3 *from, const Matrix3 *to) {
    const Matrix3 back = matrix_transpose(from);
    return matrix_product(to, &back);
}

bool rotation_from_axes(const double ahead[3], const double down[3], Matrix3 *rotation) {
    double(*rows)[3] = rotation->rows;
    vector_set(rows[2], ahead[0], ahead[1], ahead[2]);
    vector_cross(down, ahead, rows[0]);
    if (!vector_normalize(rows[2]) || !vector_normalize(rows[0]))
        return false;
    vector_cross(rows[2], rows[0], rows[1]);
    return true;
}

static int compare_doubles(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double median(double *values, int count) {
    if (count == 0)
        return 0;
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}
