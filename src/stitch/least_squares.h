/* Weighted linear least squares by the normal equations, for several channels that share their
 * equations and differ only in their errors. */
#ifndef WEFT_STITCH_LEAST_SQUARES_H
#define WEFT_STITCH_LEAST_SQUARES_H

#include "ops/arena.h"

enum { RIGHT_SIDES = 4 };

/* One term of an equation. An equation lists its terms by rising unknown. */
typedef struct Term {
    int unknown;
    float factor;
} Term;

typedef struct LeastSquares {
    int size;
    double *matrix;
    int *starts; /* The first nonzero column of each row of the matrix. */
    double (*sums)[RIGHT_SIDES];
    double *vectors[RIGHT_SIDES]; /* These hold the sums once the matrix is factored. */
} LeastSquares;

void least_squares_plan(LeastSquares *system, Arena *arena, int size);
void least_squares_clear(LeastSquares *system);

/* Adds a term to an equation that has `count` of them, and returns how many it has then. */
int terms_add(Term *terms, int count, int unknown, double factor);

void least_squares_add(LeastSquares *system, const Term *terms, int count, double weight,
                       const double errors[RIGHT_SIDES]);

/* Adds the equations of another system of the same size. */
void least_squares_join(LeastSquares *system, const LeastSquares *other);

/* Factors the matrix as L L', and sets each vector to the solution y of L y = sums. */
void least_squares_forward(LeastSquares *system);

/* Replaces one vector by the solution x of L' x = y. */
void least_squares_backward(LeastSquares *system, int side);

#endif
