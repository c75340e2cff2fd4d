#include "stitch/least_squares.h"

#include "base/cholesky.h"
#include "base/util.h"

#include <string.h>

/* This keeps unknowns that no equation fixes from drifting, so that factoring cannot fail. */
#define DAMPING 1e-9

void least_squares_plan(LeastSquares *system, Arena *arena, int size) {
    system->size = size;
    system->matrix = arena_host(arena, (size_t)size * size * sizeof *system->matrix);
    system->starts = arena_host(arena, size * sizeof *system->starts);
    system->sums = arena_host(arena, size * sizeof *system->sums);
    for (int side = 0; side < RIGHT_SIDES; side++)
        system->vectors[side] = arena_host(arena, size * sizeof(double));
}

void least_squares_clear(LeastSquares *system) {
    memset(system->sums, 0, system->size * sizeof *system->sums);
    for (int row = 0; row < system->size; row++) {
        double *line = system->matrix + (size_t)row * system->size;
        memset(line, 0, row * sizeof *line);
        line[row] = DAMPING;
    }
}

int terms_add(Term *terms, int count, int unknown, double factor) {
    int at = count;
    while (at > 0 && terms[at - 1].unknown > unknown)
        at--;
    if (at > 0 && terms[at - 1].unknown == unknown) {
        terms[at - 1].factor += (float)factor;
        return count;
    }
    memmove(terms + at + 1, terms + at, (count - at) * sizeof *terms);
    terms[at] = (Term){unknown, (float)factor};
    return count + 1;
}

void least_squares_add(LeastSquares *system, const Term *terms, int count, double weight,
                       const double errors[RIGHT_SIDES]) {
    double sides[RIGHT_SIDES];
    memcpy(sides, errors, sizeof sides);
    for (int row = 0; row < count; row++) {
        const double weighted = weight * terms[row].factor;
        double *line = system->matrix + (size_t)terms[row].unknown * system->size;
        double *sums = system->sums[terms[row].unknown];
        for (int column = 0; column <= row; column++)
            line[terms[column].unknown] += weighted * terms[column].factor;
        for (int side = 0; side < RIGHT_SIDES; side++)
            sums[side] += weighted * sides[side];
    }
}

void least_squares_join(LeastSquares *system, const LeastSquares *other) {
    for (int row = 0; row < system->size; row++) {
        double *line = system->matrix + (size_t)row * system->size;
        const double *added = other->matrix + (size_t)row * system->size;
        for (int column = 0; column < row; column++)
            line[column] += added[column];
        line[row] += added[row] - DAMPING;
        for (int side = 0; side < RIGHT_SIDES; side++)
            system->sums[row][side] += other->sums[row][side];
    }
}

void least_squares_forward(LeastSquares *system) {
    const int size = system->size;
    for (int row = 0; row < size; row++) {
        const double *line = system->matrix + (size_t)row * size;
        int start = 0;
        while (start < row && line[start] == 0)
            start++;
        system->starts[row] = start;
    }
    cholesky_factor(system->matrix, size, system->starts, DAMPING);
    for (int side = 0; side < RIGHT_SIDES; side++) {
        for (int row = 0; row < size; row++)
            system->vectors[side][row] = system->sums[row][side];
        cholesky_forward(system->matrix, size, system->starts, system->vectors[side]);
    }
}

void least_squares_backward(LeastSquares *system, int side) {
    cholesky_backward(system->matrix, system->size, system->starts, system->vectors[side]);
}
