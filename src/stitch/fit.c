#include "stitch/fit.h"

#include <math.h>

#define MIDDLE ((TILE - 1) / 2.0)
#define EDGE (TILE / 2.0)
/* Chebyshev's nodes make the largest error smallest. */
#define NODE (EDGE * 0.8660254037844386)

void fit_sample_pixel(int sample, double pixel[2]) {
    if (sample < 9) {
        const int column = sample % 3, row = sample / 3;
        pixel[0] = MIDDLE + (column - 1) * NODE;
        pixel[1] = MIDDLE + (row - 1) * NODE;
        return;
    }
    const double reach = sample < 13 ? EDGE : EDGE / 2;
    pixel[0] = sample & 1 ? MIDDLE + reach : MIDDLE - reach;
    pixel[1] = sample & 2 ? MIDDLE + reach : MIDDLE - reach;
}

/* Turns three values, `step` apart in memory, into the terms of the parabola through them. */
static void fit_parabola(double *values, ptrdiff_t step) {
    const double before = values[0], middle = values[step], after = values[2 * step];
    values[0] = middle;
    values[step] = (after - before) * (1 / (2 * NODE));
    values[2 * step] = (after + before - 2 * middle) * (1 / (2 * NODE * NODE));
}

bool fit_samples(double samples[FIT_SAMPLES][2], double turn, double tolerance, Fit *fit) {
    const double middle = samples[FIT_MIDDLE][0];
    for (int sample = 0; turn > 0 && sample < FIT_SAMPLES; sample++)
        samples[sample][0] -= turn * floor((samples[sample][0] - middle) / turn + 0.5);
    for (int axis = 0; axis < 2; axis++) {
        for (int node = 0; node < 9; node++)
            fit->terms[axis][node] = samples[node][axis];
        for (ptrdiff_t row = 0; row < 3; row++)
            fit_parabola(fit->terms[axis] + 3 * row, 1);
        for (int column = 0; column < 3; column++)
            fit_parabola(fit->terms[axis] + column, 3);
    }
    for (int sample = 9; sample < FIT_SAMPLES; sample++) {
        double pixel[2], value[1][2];
        fit_sample_pixel(sample, pixel);
        fit_row(fit, pixel[0], pixel[1], 0, 1, value);
        const double dx = value[0][0] - samples[sample][0], dy = value[0][1] - samples[sample][1];
        if (!(dx * dx + dy * dy <= tolerance * tolerance))
            return false;
    }
    return true;
}

void fit_row(const Fit *fit, double x, double y, double step, int count, double (*values)[2]) {
    const double v = y - MIDDLE;
    for (int axis = 0; axis < 2; axis++) {
        const double *terms = fit->terms[axis];
        const double constant = terms[0] + v * (terms[3] + v * terms[6]);
        const double linear = terms[1] + v * (terms[4] + v * terms[7]);
        const double square = terms[2] + v * (terms[5] + v * terms[8]);
        for (int index = 0; index < count; index++) {
            const double u = x + index * step - MIDDLE;
            values[index][axis] = constant + u * (linear + u * square);
        }
    }
}

/* A polynomial lies between the least and the greatest of its Bernstein coefficients. */
static void bound_terms(const double terms[9], const double first[2], const double last[2],
                        double *low, double *high) {
    *low = INFINITY;
    *high = -INFINITY;
    for (int row = 0; row < 3; row++) {
        const double c = row < 2 ? first[1] : last[1], d = row < 1 ? first[1] : last[1];
        double along[3];
        for (int power = 0; power < 3; power++)
            along[power] = terms[power] + terms[3 + power] * (c + d) / 2 + terms[6 + power] * c * d;
        for (int column = 0; column < 3; column++) {
            const double a = column < 2 ? first[0] : last[0], b = column < 1 ? first[0] : last[0];
            const double value = along[0] + along[1] * (a + b) / 2 + along[2] * a * b;
            *low = value < *low ? value : *low;
            *high = value > *high ? value : *high;
        }
    }
}

void fit_bounds(const Fit *fit, double low[2], double high[2]) {
    const double first[2] = {-MIDDLE, -MIDDLE}, last[2] = {MIDDLE, MIDDLE};
    for (int axis = 0; axis < 2; axis++)
        bound_terms(fit->terms[axis], first, last, &low[axis], &high[axis]);
}

/* Puts scale * t + offset for a parabola's variable. */
static void substitute(double *terms, ptrdiff_t step, double scale, double offset) {
    const double linear = terms[step], square = terms[2 * step];
    terms[0] += offset * (linear + offset * square);
    terms[step] = scale * (linear + 2 * offset * square);
    terms[2 * step] = scale * scale * square;
}

bool fit_mesh(const Fit *fit, int width, int height, const Stretch *to_pixels,
              const Stretch *to_source, Mesh *mesh) {
    const double one = 1 << MESH_BITS, farthest = 1 << (30 - MESH_BITS);
    const int middle[2] = {width / 2, height / 2};
    const double first[2] = {-middle[0], -middle[1]}, last[2] = {middle[0] - 1, middle[1] - 1};
    double offsets[2];
    int lows[2], highs[2];
    for (int axis = 0; axis < 2; axis++)
        offsets[axis] = to_pixels->scale[axis] * middle[axis] + to_pixels->offset[axis] - MIDDLE;
    for (int axis = 0; axis < 2; axis++) {
        double terms[9], low, high;
        for (int term = 0; term < 9; term++)
            terms[term] = fit->terms[axis][term] * to_source->scale[axis];
        for (ptrdiff_t row = 0; row < 3; row++)
            substitute(terms + 3 * row, 1, to_pixels->scale[0], offsets[0]);
        for (int column = 0; column < 3; column++)
            substitute(terms + column, 3, to_pixels->scale[1], offsets[1]);
        /* Half a phase more makes the kernel's shift round to the nearest. */
        terms[0] += to_source->offset[axis] + 0.5 / PHASES;
        const double origin = floor(terms[0]);
        terms[0] -= origin;
        for (int term = 0; term < 9; term++) {
            if (!(fabs(terms[term]) < farthest))
                return false;
            mesh->terms[axis][term] = (i32)floor(terms[term] * one + 0.5);
            terms[term] = mesh->terms[axis][term] / one;
        }
        bound_terms(terms, first, last, &low, &high);
        if (low < -farthest || high > farthest || fabs(origin) > 1 << 20)
            return false;
        mesh->origin[axis] = (i32)origin * PHASES;
        lows[axis] = (int)(origin + floor(low));
        highs[axis] = (int)(origin + floor(high));
    }
    mesh->source = (Box){lows[0], lows[1], highs[0] - lows[0] + 1, highs[1] - lows[1] + 1};
    return true;
}
