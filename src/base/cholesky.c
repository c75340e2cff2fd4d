#include "base/cholesky.h"

#include "base/util.h"

#include <math.h>

static int start_of(const int *starts, int row) {
    return starts ? starts[row] : 0;
}

static double dot(const double *a, const double *b, int first, int end) {
    double sum = 0;
    for (int at = first; at < end; at++)
        sum += a[at] * b[at];
    return sum;
}

bool cholesky_factor(double *matrix, int size, const int *starts, double min_pivot) {
    for (int i = 0; i < size; i++) {
        double *row = matrix + (size_t)i * size;
        const int start = start_of(starts, i);
        for (int j = start; j < i; j++) {
            const double *above = matrix + (size_t)j * size;
            row[j] = (row[j] - dot(row, above, MAX(start, start_of(starts, j)), j)) / above[j];
        }
        const double pivot = fmax(row[i] - dot(row, row, start, i), min_pivot);
        if (pivot <= 0)
            return false;
        row[i] = sqrt(pivot);
    }
    return true;
}

void cholesky_forward(const double *factor, int size, const int *starts, double *vector) {
    for (int i = 0; i < size; i++) {
        const double *row = factor + (size_t)i * size;
        vector[i] = (vector[i] - dot(row, vector, start_of(starts, i), i)) / row[i];
    }
}

void cholesky_backward(const double *factor, int size, const int *starts, double *vector) {
    for (int i = size - 1; i >= 0; i--) {
        for (int j = i + 1; j < size; j++)
            if (start_of(starts, j) <= i)
                vector[i] -= factor[(size_t)j * size + i] * vector[j];
        vector[i] /= factor[(size_t)i * size + i];
    }
}

bool cholesky_solve(double *matrix, int size, double *vector) {
    if (!cholesky_factor(matrix, size, NULL, 0))
        return false;
    cholesky_forward(matrix, size, NULL, vector);
    cholesky_backward(matrix, size, NULL, vector);
    return true;
}
