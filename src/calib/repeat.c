#include "calib/repeat.h"

#include "calib/guess.h"
#include "calib/pair_fit.h"
#include "calib/track.h"

enum { TESTED_FEATURES = 256, TESTED_SPOTS = 48, LEAST_SPOTS = 16 };

#define TWIN_DISTANCE 300 /* between descriptors, whose length is 1024 */
#define LEAST_PERIOD 0.02 /* of the span, as the others are */
#define SEARCH_REACH 0.01
#define LEAST_TOLERANCE 0.001

typedef struct Inspection {
    Job *job;
    const Solution *solution;
    const Features *features;
} Inspection;

static bool are_twins(const Feature *a, const Feature *b) {
    int32_t dot = 0;
    for (int bin = 0; bin < DESCRIPTOR_SIZE; bin++)
        dot += a->descriptor[bin] * b->descriptor[bin];
    return a->energy + b->energy - 2 * dot < TWIN_DISTANCE * TWIN_DISTANCE;
}

/* The nearest twin along one axis, so that all of a pattern's twins are the same step away. */
static const Feature *next_twin(Features features, const Feature *feature, int axis, double span) {
    const Feature *twin = NULL;
    double nearest = INFINITY;
    for (const Feature *other = features.items; other < features.items + features.count; other++) {
        const double along = other->at[axis] - feature->at[axis];
        const double aside = fabs(other->at[!axis] - feature->at[!axis]);
        if (along > MAX(LEAST_PERIOD * span, aside) && along + 3 * aside < nearest &&
            are_twins(feature, other)) {
            nearest = along + 3 * aside;
            twin = other;
        }
    }
    return twin;
}

static bool repeats_along(const Inspection *inspection, int index, int axis) {
    Job *job = inspection->job;
    const Features features = inspection->features[(size_t)index * job->moments];
    const double span = job->pictures[index].span;
    Match items[TESTED_FEATURES];
    Matches twins = {items, 0}, found = {0};
    const int tested = MIN(features.count, TESTED_FEATURES);
    for (int i = 0; i < tested; i++) {
        const Feature *feature = &features.items[i * features.count / tested];
        const Feature *twin = next_twin(features, feature, axis, span);
        if (twin)
            items[twins.count++] =
                (Match){{{feature->at[0], feature->at[1]}, {twin->at[0], twin->at[1]}}, 0};
    }
    const Camera still = {.rotation = IDENTITY, .lens = inspection->solution->cameras[index].lens};
    const PairFit fit = pair_fit(&twins, &still.lens, &still.lens, SEARCH_REACH / 2 * span);
    if (fit.score < LEAST_MATCHES)
        return false;
    const Camera turned = {.rotation = fit.rotation, .lens = still.lens};
    const Agreement seen = track(job, (const int[]){index, index}, &still, &turned,
                                 (Search){SEARCH_REACH, TESTED_SPOTS}, &found);
    const double tolerance = MAX(4 * inspection->solution->noise, LEAST_TOLERANCE) * span;
    const double exact = pair_fit(&found, &still.lens, &still.lens, tolerance).score;
    free(found.items);
    return seen.tried >= LEAST_SPOTS && seen.found > 0.85 * seen.tried &&
           exact >= 0.5 * found.count;
}

static void inspect(void *context, int index, int worker) {
    (void)worker;
    const Inspection *inspection = context;
    inspection->job->pictures[index].repeats =
        inspection->solution->cameras[index].placed &&
        (repeats_along(inspection, index, 0) || repeats_along(inspection, index, 1));
}

WeftStatus repeats_find(Job *job, const Solution *solution, const Features *features) {
    return job_run(job, job->count, inspect, &(Inspection){job, solution, features});
}
