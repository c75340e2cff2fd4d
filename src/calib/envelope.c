#include "calib/envelope.h"

#include <math.h>
#include <stdlib.h>

#include "base/util.h"

bool envelope_create(Envelope *matrix, int size, const int *starts) {
    *matrix = (Envelope){size, starts, .offsets = calloc(size + 1, sizeof *matrix->offsets)};
    for (int row = 0; matrix->offsets && row < size; row++) {
        matrix->offsets[row] = matrix->entry_count - starts[row];
        matrix->entry_count += row + 1 - starts[row];
    }
    matrix->entries = calloc(matrix->entry_count + 1, sizeof *matrix->entries);
    return matrix->offsets && matrix->entries;
}

void envelope_free(Envelope *matrix) {
    free(matrix->offsets);
    free(matrix->entries);
}

/* Separate sums let the compiler use vectors without changing the result. */
static double dot(const double *a, const double *b, int at, int end) {
    enum { LANES = 4 };
    double sums[LANES] = {0};
    for (; at + LANES <= end; at += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += a[at + lane] * b[at + lane];
    for (; at < end; at++)
        sums[0] += a[at] * b[at];
    return sums[0] + sums[1] + (sums[2] + sums[3]);
}

static void substitute(const Envelope *factor, int first, int end, double *vector) {
    for (int i = first; i < end; i++) {
        const double *row = envelope_row(factor, i);
        vector[i] = (vector[i] - dot(row, vector, MAX(first, factor->starts[i]), i)) / row[i];
    }
}

bool envelope_factor(const Envelope *matrix) {
    for (int i = 0; i < matrix->size; i++) {
        double *row = envelope_row(matrix, i);
        substitute(matrix, matrix->starts[i], i, row);
        const double pivot = row[i] - dot(row, row, matrix->starts[i], i);
        if (!(pivot > 0))
            return false;
        row[i] = sqrt(pivot);
    }
    return true;
}

void envelope_forward(const Envelope *factor, int first, double *vector) {
    substitute(factor, first, factor->size, vector);
}

void envelope_backward(const Envelope *factor, double *vector) {
    for (int i = factor->size - 1; i >= 0; i--) {
        const double *row = envelope_row(factor, i);
        vector[i] /= row[i];
        for (int j = factor->starts[i]; j < i; j++)
            vector[j] -= row[j] * vector[i];
    }
}
