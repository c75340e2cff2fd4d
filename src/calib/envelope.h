/* A sparse symmetric matrix, and Cholesky's method for it.
 *
 * Each row is stored from its first nonzero column to the diagonal. That is the matrix's envelope,
 * and the factor has no other entries. */
#ifndef WEFT_CALIB_ENVELOPE_H
#define WEFT_CALIB_ENVELOPE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Envelope {
    int size;
    const int *starts; /* The first column of each row. It is borrowed. */
    size_t *offsets;   /* Where each row's column 0 would lie among the entries. */
    double *entries;
    size_t entry_count;
} Envelope;

/* Returns false if memory ran out. Free the matrix either way. */
bool envelope_create(Envelope *matrix, int size, const int *starts);
void envelope_free(Envelope *matrix);

/* The row may be indexed from its start to the diagonal. */
static inline double *envelope_row(const Envelope *matrix, int row) {
    return matrix->entries + matrix->offsets[row];
}

/* Replaces the matrix M by its factor L, where L L' = M. Returns false if M is not positive
 * definite. */
bool envelope_factor(const Envelope *matrix);

/* These replace the vector v by the solution x of L x = v, and of L' x = v. The first is told that
 * v is 0 before the index `first`. */
void envelope_forward(const Envelope *factor, int first, double *vector);
void envelope_backward(const Envelope *factor, double *vector);

#endif
