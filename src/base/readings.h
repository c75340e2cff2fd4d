/* What cameras' logs and motion files have in common. */
#ifndef WEFT_BASE_READINGS_H
#define WEFT_BASE_READINGS_H

#include "base/vector.h"

#include <stdlib.h>
#include <weft/telemetry.h>

/* One g, in m/s^2. */
#define GRAVITY 9.81

/* No sensor reads more than this, in radians a second or in m/s^2. */
#define MAX_READING 1e4

static inline bool reading_is_possible(const WeftReading *reading) {
    return isfinite(reading->time) &&
           vector_dot(reading->value, reading->value) <= MAX_READING * MAX_READING;
}

/* Makes the matrix whose rows pick the components that three letters name. X, Y and Z are the
 * first, second and third, and a small letter negates one. Returns false unless each occurs once.
 */
static inline bool matrix_from_letters(const char *letters, Matrix3 *matrix) {
    int used = 0;
    *matrix = (Matrix3){0};
    for (int row = 0; row < 3; row++) {
        const bool is_small = letters[row] >= 'x';
        const int column = letters[row] - (is_small ? 'x' : 'X');
        if (column < 0 || column > 2)
            return false;
        matrix->rows[row][column] = is_small ? -1 : 1;
        used |= 1 << column;
    }
    return used == 7;
}

/* Values break ties, so that the order does not depend on how qsort works. */
static inline int readings_compare(const void *one, const void *other) {
    const WeftReading *a = one, *b = other;
    int order = (a->time > b->time) - (a->time < b->time);
    for (int axis = 0; axis < 3 && !order; axis++)
        order = (a->value[axis] > b->value[axis]) - (a->value[axis] < b->value[axis]);
    return order;
}

/* Sorts readings by time, and replaces those that share a time by their mean. Returns how many are
 * left. */
static inline int readings_sort(WeftReading *readings, int count) {
    int in_order = 1, kept = 0;
    while (in_order < count && readings[in_order - 1].time <= readings[in_order].time)
        in_order++;
    if (in_order < count)
        qsort(readings, (size_t)count, sizeof *readings, readings_compare);
    for (int first = 0, next; first < count; first = next) {
        WeftReading sum = readings[first];
        for (next = first + 1; next < count && readings[next].time == sum.time; next++)
            for (int axis = 0; axis < 3; axis++)
                sum.value[axis] += readings[next].value[axis];
        for (int axis = 0; axis < 3; axis++)
            sum.value[axis] /= next - first;
        readings[kept++] = sum;
    }
    return kept;
}

#endif
