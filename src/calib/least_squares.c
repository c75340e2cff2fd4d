#include "calib/least_squares.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

enum { MAX_EVALUATIONS = 40, VECTORS = 5 };

#define TOLERANCE 1e-4 /* A step that changes the cost by less than this fraction is the last. */
/* The damping is a fraction of the diagonal. It starts at 0, as a long chain of pictures bends so
 * easily that even a little would hold it back. */
#define LEAST_DAMPING 1e-7
#define DAMPING_FACTOR 10.0

static bool factor_damped(LeastSquares *search, double damping) {
    const Envelope *work = &search->work;
    memcpy(work->entries, search->normal.entries, work->entry_count * sizeof *work->entries);
    for (int i = 0; i < work->size; i++)
        envelope_row(work, i)[i] *= 1 + damping;
    return envelope_factor(work);
}

/* Sets the trial unknowns, and returns by how much the cost should fall there. */
static double take_step(const LeastSquares *search, double damping) {
    const int size = search->work.size;
    double *step = search->step, expected = 0;
    memcpy(step, search->gradient, size * sizeof *step);
    envelope_forward(&search->work, 0, step);
    envelope_backward(&search->work, step);
    for (int i = 0; i < size; i++) {
        search->trial[i] = search->unknowns[i] - step[i];
        expected += step[i] *
                    (search->gradient[i] + damping * envelope_row(&search->normal, i)[i] * step[i]);
    }
    return expected;
}

static double evaluate_trial(const LeastSquares *search, Linearise *linearise, void *context) {
    memset(search->work.entries, 0, search->work.entry_count * sizeof *search->work.entries);
    memset(search->trial_gradient, 0, search->work.size * sizeof *search->trial_gradient);
    return linearise(context, search->trial, &search->work, search->trial_gradient);
}

static void accept_trial(LeastSquares *search) {
    const Envelope old = search->normal;
    search->normal = search->work;
    search->work = old;
    memcpy(search->unknowns, search->trial, old.size * sizeof *search->trial);
    memcpy(search->gradient, search->trial_gradient, old.size * sizeof *search->gradient);
}

static void iterate(LeastSquares *search, Linearise *linearise, void *context) {
    double cost = evaluate_trial(search, linearise, context), damping = 0;
    if (isnan(cost))
        return;
    accept_trial(search);
    for (int evaluation = 1; evaluation < MAX_EVALUATIONS; evaluation++) {
        double gain = -INFINITY, expected = INFINITY;
        if (factor_damped(search, damping)) {
            expected = take_step(search, damping);
            gain = cost - evaluate_trial(search, linearise, context);
        }
        if (isnan(gain))
            return;
        const bool is_last = MAX(fabs(gain), expected) <= TOLERANCE * cost;
        if (gain > 0) {
            accept_trial(search);
            cost -= gain;
        }
        if (is_last)
            break;
        if (gain < 0.25 * expected)
            damping = MAX(damping * DAMPING_FACTOR, LEAST_DAMPING);
        else if (gain > 0.75 * expected)
            damping /= DAMPING_FACTOR;
    }
    search->has_factor = factor_damped(search, 0);
}

bool least_squares_solve(LeastSquares *search, int size, const int *starts, Linearise *linearise,
                         void *context) {
    *search = (LeastSquares){.unknowns = calloc((size_t)VECTORS * size + 1, sizeof(double))};
    if (!search->unknowns || !envelope_create(&search->normal, size, starts) ||
        !envelope_create(&search->work, size, starts))
        return false;
    search->gradient = search->unknowns + size;
    search->step = search->gradient + size;
    search->trial = search->step + size;
    search->trial_gradient = search->trial + size;
    iterate(search, linearise, context);
    return true;
}

double least_squares_variance(const LeastSquares *search, int unknown) {
    double *column = search->step, variance = 0;
    memset(column, 0, search->work.size * sizeof *column);
    column[unknown] = 1;
    envelope_forward(&search->work, unknown, column);
    for (int i = unknown; i < search->work.size; i++)
        variance += column[i] * column[i];
    return variance;
}

void least_squares_free(LeastSquares *search) {
    free(search->unknowns);
    envelope_free(&search->normal);
    envelope_free(&search->work);
}
