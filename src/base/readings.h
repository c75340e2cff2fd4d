/* What cameras' logs and motion files have in common. */
#ifndef WEFT_BASE_READINGS_H
#define WEFT_BASE_READINGS_H

#include "base/util.h"
#include "base/vector.h"

#include <stdlib.h>
#include <weft/telemetry.h>

/* One g, in m/s^2. */
#define GRAVITY 9.81

/* No sensor reads more than this, in radians a second or in m/s^2. */
#define MAX_READING 1e4

/* A reading is judged by this many on each side of it. */
enum { WILD_REACH = 4 };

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

/* A turning rate is wild if it lies far from the median of those round it, by their own spread.
 * This is Hampel's test, with a floor in radians a second that a knock stays under. */
static inline bool rate_is_wild(const WeftReading *window, int count, double rate, int axis) {
    const double least = 2;
    double values[2 * WILD_REACH + 1], distances[2 * WILD_REACH + 1];
    if (fabs(rate - window[0].value[axis]) < least &&
        fabs(rate - window[count - 1].value[axis]) < least)
        return false;
    for (int index = 0; index < count; index++)
        insert_sorted(values, index, window[index].value[axis]);
    for (int index = 0; index < count; index++)
        insert_sorted(distances, index, fabs(values[index] - values[count / 2]));
    return fabs(rate - values[count / 2]) > least + 10 * distances[count / 2];
}

/* Drops the wild ones of sorted turning rates, and returns how many are left. */
static inline int rates_drop_wild(WeftReading *rates, int count) {
    int kept = 0;
    for (int index = 0; index < count; index++) {
        const int first = MAX(index - WILD_REACH, 0), end = MIN(index + WILD_REACH + 1, count);
        bool is_wild = false;
        for (int axis = 0; axis < 3; axis++)
            is_wild |= rate_is_wild(rates + first, end - first, rates[index].value[axis], axis);
        if (!is_wild)
            rates[kept++] = rates[index];
    }
    return kept;
}

#endif
