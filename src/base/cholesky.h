/* Cholesky's method, for the normal equations of calibration and of exposure matching.
 *
 * A matrix is symmetric and stored row by row, and only its lower triangle is used. For a sparse
 * matrix, `starts` gives the first column of each row that may be nonzero (its envelope), and the
 * entries before that column are skipped. NULL means that the matrix is dense. */
#ifndef WEFT_BASE_CHOLESKY_H
#define WEFT_BASE_CHOLESKY_H

#include <stdbool.h>

/* Replaces the matrix M by its factor L, where L L' = M. A squared pivot that is smaller than
 * `min_pivot` is raised to it. Returns false if one is then not positive. */
bool cholesky_factor(double *matrix, int size, const int *starts, double min_pivot);

/* These replace the vector v by the solution x of L x = v, and of L' x = v. */
void cholesky_forward(const double *factor, int size, const int *starts, double *vector);
void cholesky_backward(const double *factor, int size, const int *starts, double *vector);

/* Factors a dense matrix M, and replaces v by the solution x of M x = v. Returns false if M is not
 * positive definite. */
bool cholesky_solve(double *matrix, int size, double *vector);

#endif
