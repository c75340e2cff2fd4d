/* The logarithm of the response is that of the given one, plus a smooth correction, plus powers of
 * the given response and of the value. That is linear in the unknowns, as in Debevec and Malik's
 * method. A pair's ratio is the mean difference of its points, so it needs no unknown of its own.
 */
#include "light/response_fit.h"

#include "base/cholesky.h"
#include "base/exact_math.h"
#include "base/util.h"

#include <math.h>

enum {
    LEAST_SAMPLES = 8, /* for a point */
    ENOUGH_SAMPLES = 64,
    KNOTS = 25,
    TERM_GIVEN = KNOTS,
    TERM_VALUE,
    TERMS,
};

#define DARKEST 0.015f
#define SMOOTHNESS 3.0
/* It holds the terms that the pictures leave open at 0. */
#define RIDGE 1e-4
/* The weight of each stated ratio, and that of their sum. */
#define STATED_WEIGHT 0.05
#define SCALE_WEIGHT 1e3
/* A stated ratio that differs from the pictures by more than this factor is not believed. */
#define CREDIBLE_FACTOR 2.6
/* The least power of the value with which light rises. */
#define LEAST_POWER 0.3

/* The misses, in the logarithm of light, that each round of the fit puts up with. */
static const double TOLERANCES[] = {0.5, 0.3, 0.2, 0.12, 0.08};

/* Points are told apart by both values, since sorting by one would bias the other. */
static int point_of(const ValuePair *pair) {
    return MIN((int)(sqrtf((pair->dark + pair->bright) / 2) * COMPARISON_POINTS),
               COMPARISON_POINTS - 1);
}

static int compare_pairs(const void *first, const void *second) {
    const ValuePair *a = first, *b = second;
    if (point_of(a) != point_of(b))
        return point_of(a) - point_of(b);
    const float left = a->dark * b->bright, right = b->dark * a->bright;
    if (left != right)
        return left < right ? -1 : 1;
    if (a->dark != b->dark)
        return a->dark < b->dark ? -1 : 1;
    return (a->bright > b->bright) - (a->bright < b->bright);
}

/* The mean of the middle half is as robust as a median, and finer than the samples' steps. */
static void add_point(Comparison *comparison, const ValuePair *samples, int count) {
    ValuePair mean = {0, 0};
    const int first = count / 4, taken = count - 2 * first;
    for (int index = first; index < first + taken; index++) {
        mean.dark += samples[index].dark / (float)taken;
        mean.bright += samples[index].bright / (float)taken;
    }
    if (count < LEAST_SAMPLES || mean.dark < DARKEST || mean.bright < DARKEST)
        return;
    const float sure = MIN(mean.dark / 0.15f, 1.0f);
    comparison->support[comparison->count] =
        sure * sure * (float)MIN(count, ENOUGH_SAMPLES) / ENOUGH_SAMPLES;
    comparison->points[comparison->count++] = mean;
}

void comparison_of_samples(Comparison *comparison, ValuePair *samples, int count) {
    qsort(samples, count, sizeof *samples, compare_pairs);
    comparison->count = 0;
    for (int start = 0, end = 0; start < count; start = end) {
        while (end < count && point_of(&samples[end]) == point_of(&samples[start]))
            end++;
        add_point(comparison, samples + start, end - start);
    }
}

static double log_light(const Response *response, float value) {
    return exact_log(response ? response_light(response, value) : value * value);
}

/* Returns the difference from which the others lie least far, by their support. */
static double median_of(const Comparison *comparison, const double *differences) {
    double median = 0, least = INFINITY;
    for (int index = 0; index < comparison->count; index++) {
        double sum = 0;
        for (int other = 0; other < comparison->count; other++)
            sum += comparison->support[other] * fabs(differences[other] - differences[index]);
        median = sum < least ? differences[index] : median;
        least = fmin(least, sum);
    }
    return median;
}

/* Something that moved can fill a point of its own, which then misses by more than `tolerance`. */
static void weigh_points(Comparison *comparison, const Response *response, double tolerance) {
    double differences[COMPARISON_POINTS], sum = 0, total = 0;
    for (int index = 0; index < comparison->count; index++)
        differences[index] = log_light(response, comparison->points[index].bright) -
                             log_light(response, comparison->points[index].dark);
    const double median = median_of(comparison, differences);
    for (int index = 0; index < comparison->count; index++) {
        const double miss = (differences[index] - median) / tolerance, spread = 1 + miss * miss;
        comparison->weights[index] = (float)(comparison->support[index] / (spread * spread));
        sum += comparison->weights[index] * differences[index];
        total += comparison->weights[index];
    }
    comparison->ratio = total > 0                   ? sum / total
                        : isnan(comparison->stated) ? 0
                                                    : comparison->stated;
}

void comparison_solve(Comparison *comparison, const Response *response) {
    weigh_points(comparison, response, TOLERANCES[COUNT_OF(TOLERANCES) - 1]);
}

/* A linear function of the unknowns. */
typedef struct Form {
    double terms[TERMS], constant;
} Form;

typedef struct Equations {
    double matrix[TERMS * TERMS], vector[TERMS];
} Equations;

static void add_log_light(Form *form, const Response *given, float value, double factor) {
    const double place = MIN(value, 0.99999f) * (KNOTS - 1), known = log_light(given, value);
    const int knot = (int)place;
    form->terms[knot] += factor * (knot + 1 - place);
    form->terms[knot + 1] += factor * (place - knot);
    form->terms[TERM_GIVEN] += factor * known;
    form->terms[TERM_VALUE] += factor * exact_log(value);
    form->constant += factor * known;
}

static void add_difference(Form *form, const Response *given, ValuePair point, double factor) {
    add_log_light(form, given, point.bright, factor);
    add_log_light(form, given, point.dark, -factor);
}

static void demand(Equations *equations, const Form *form, double value, double weight) {
    for (int row = 0; row < TERMS; row++) {
        for (int column = 0; column <= row; column++)
            equations->matrix[row * TERMS + column] +=
                weight * form->terms[row] * form->terms[column];
        equations->vector[row] += weight * form->terms[row] * (value - form->constant);
    }
}

static void add_ratio(Form *form, const Response *given, const Comparison *comparison,
                      double factor) {
    double total = 0;
    for (int index = 0; index < comparison->count; index++)
        total += comparison->weights[index];
    for (int index = 0; index < comparison->count; index++)
        add_difference(form, given, comparison->points[index],
                       factor * comparison->weights[index] / total);
}

static void demand_comparisons(Equations *equations, const Response *given,
                               Comparison *const *comparisons, int count) {
    Form sum = {0};
    double stated = 0;
    for (int index = 0; index < count; index++) {
        const Comparison *comparison = comparisons[index];
        Form ratio = {0};
        add_ratio(&ratio, given, comparison, -1);
        for (int point = 0; point < comparison->count; point++) {
            Form error = ratio;
            add_difference(&error, given, comparison->points[point], 1);
            demand(equations, &error, 0, comparison->weights[point] / count);
        }
        const double factor = comparison->stated / -ratio.constant;
        if (!(factor < CREDIBLE_FACTOR && factor > 1 / CREDIBLE_FACTOR))
            continue;
        demand(equations, &ratio, -comparison->stated, STATED_WEIGHT / count);
        add_ratio(&sum, given, comparison, 1);
        stated += comparison->stated;
    }
    if (stated > 0) {
        demand(equations, &sum, stated, SCALE_WEIGHT / (stated * stated));
        return;
    }
    for (int index = 0; index < count; index++)
        add_ratio(&sum, given, comparisons[index], 1);
    const double seen = fmax(fabs(sum.constant), 0.1);
    demand(equations, &sum, sum.constant, SCALE_WEIGHT / (seen * seen));
}

static void demand_smoothness(Equations *equations) {
    for (int knot = 1; knot < KNOTS - 1; knot++) {
        Form bend = {0};
        bend.terms[knot - 1] = bend.terms[knot + 1] = 1;
        bend.terms[knot] = -2;
        demand(equations, &bend, 0, SMOOTHNESS);
    }
    for (int term = 0; term < TERMS; term++)
        equations->matrix[term * TERMS + term] += term < KNOTS ? RIDGE : 10 * RIDGE;
}

static double solved_log_light(const Response *given, const double *solution, int step) {
    Form form = {0};
    add_log_light(&form, given, (float)step / RESPONSE_STEPS, 1);
    for (int term = 0; term < TERMS; term++)
        form.constant += form.terms[term] * solution[term];
    return form.constant;
}

/* The curve is built from white down, and made to fall at every step. */
static void apply_solution(Response *response, const Response *given, const double *solution) {
    double above = solved_log_light(given, solution, RESPONSE_STEPS), log = 0;
    for (int step = RESPONSE_STEPS - 1; step > 0; step--) {
        const double own = solved_log_light(given, solution, step);
        log -= fmax(above - own, LEAST_POWER / step);
        response->light[step] = (float)exact_exp(log);
        above = own;
    }
    response_complete(response);
}

void response_fit(Response *response, Comparison *const *comparisons, int count) {
    const Response given = *response;
    for (int round = 0; round < COUNT_OF(TOLERANCES); round++) {
        Equations equations = {0};
        for (int index = 0; index < count; index++)
            weigh_points(comparisons[index], response, TOLERANCES[round]);
        demand_comparisons(&equations, &given, comparisons, count);
        demand_smoothness(&equations);
        if (cholesky_solve(equations.matrix, TERMS, equations.vector))
            apply_solution(response, &given, equations.vector);
    }
}
