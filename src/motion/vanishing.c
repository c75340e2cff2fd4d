#include "motion/vanishing.h"

#include "base/error.h"
#include "base/util.h"
#include "base/vector.h"
#include "motion/rotation.h"

enum { ROUNDS = 12, SECTORS = 16 };

#define SEARCH_STEP RADIANS(3.0)

typedef struct Trial {
    double axis[3], evidence;
} Trial;

static double square(double value) {
    return value * value;
}

static double variance_of(const Segment *segment) {
    const double fit = 12 * 4 * square(segment->scatter / segment->length) / segment->pixels;
    return fit + square(0.3 / segment->pixels) + square(RADIANS(0.7));
}

static double weight_of(const Segment *segment) {
    return sqrt(MIN(segment->pixels, 60) - 5);
}

static double evidence_at(const Segments *segments, const double axis[3], double blur) {
    double sum = 0, variance = 1e-9;
    for (int index = 0; index < segments->count; index++) {
        const Segment *segment = &segments->items[index];
        const double limit = 6 * variance_of(segment) + blur * blur, weight = weight_of(segment);
        const double lever = 1 - square(vector_dot(segment->middle, axis));
        const double miss = square(vector_dot(segment->normal, axis));
        const double chance = sqrt(limit) * 2 / EXACT_PI;
        if (miss < limit * lever)
            sum += weight * square(1 - miss / (limit * lever));
        sum -= weight * chance * 8 / 15;
        variance += weight * weight * chance * 0.4;
    }
    return sum / sqrt(variance);
}

static double refine(const Segments *segments, double axis[3]) {
    double error = 1;
    for (int round = 0; round < ROUNDS; round++) {
        const double blur = 2 * SEARCH_STEP * MAX(1 - round / 6.0, 0);
        const Matrix3 frame = rotation_aligning(axis, (double[3]){0, 0, 1});
        double xx = 0, xy = 0, yy = 0, x = 0, y = 0;
        for (int index = 0; index < segments->count; index++) {
            const Segment *segment = &segments->items[index];
            double normal[3];
            matrix_apply(&frame, segment->normal, normal);
            const double variance = variance_of(segment), limit = 12 * variance + blur * blur;
            const double lever = 1 - square(vector_dot(segment->middle, axis));
            if (square(normal[2]) >= limit * lever)
                continue;
            const double weight =
                square(1 - square(normal[2]) / (limit * lever)) / (variance * MAX(lever, 0.25));
            xx += weight * normal[0] * normal[0];
            xy += weight * normal[0] * normal[1];
            yy += weight * normal[1] * normal[1];
            x -= weight * normal[0] * normal[2];
            y -= weight * normal[1] * normal[2];
        }
        const double least = (xx + yy) / 2 - sqrt(square((xx - yy) / 2) + xy * xy);
        if (least < 1)
            return 1;
        const double determinant = xx * yy - xy * xy;
        matrix_undo(
            &frame,
            (double[3]){(yy * x - xy * y) / determinant, (xx * y - xy * x) / determinant, 1}, axis);
        vector_normalize(axis);
        error = 2 / sqrt(least);
    }
    return error;
}

WeftStatus vanishing_find(const Segments *segments, const double guess[3], double reach,
                          VanishingPoint points[MAX_VANISHING_POINTS], int *count,
                          WeftError *error) {
    const int total = (int)(2 * EXACT_PI / square(SEARCH_STEP) *
                            (1 - exact_cos(MIN(reach + SEARCH_STEP, EXACT_PI / 2)))) +
                      1;
    Trial *trials = calloc(total, sizeof *trials);
    if (!trials)
        return FAIL_MEMORY(error);
    const Matrix3 frame = rotation_aligning(guess, (double[3]){0, 0, 1});
    for (int index = 0; index < total; index++) {
        const double z = 1 - index * square(SEARCH_STEP) / (2 * EXACT_PI), r = sqrt(1 - z * z);
        const SinCos turn = exact_sincos(index * 2.399963229728653);
        matrix_undo(&frame, (double[3]){r * turn.cos, r * turn.sin, z}, trials[index].axis);
        trials[index].evidence = evidence_at(segments, trials[index].axis, 1.5 * SEARCH_STEP);
    }
    for (*count = 0; *count < 4; ++*count) {
        Trial best = {0};
        for (int index = 0; index < total; index++)
            if (trials[index].evidence > best.evidence)
                best = trials[index];
        if (best.evidence <= 0)
            break;
        for (int index = 0; index < total; index++)
            if (fabs(vector_dot(trials[index].axis, best.axis)) > 0.97)
                trials[index].evidence = 0;
        VanishingPoint *point = &points[*count];
        vector_set(point->axis, best.axis[0], best.axis[1], best.axis[2]);
        point->error = refine(segments, point->axis);
        point->evidence = evidence_at(segments, point->axis, 0);
    }
    free(trials);
    return WEFT_OK;
}
