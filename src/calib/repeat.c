#include "calib/repeat.h"

#include "calib/guess.h"
#include "calib/pair_fit.h"
#include "calib/track.h"

enum { TESTED_FEATURES = 256, TESTED_CORNERS = 48, MIN_CORNERS = 16 };

/* Two features of one picture are twins if their descriptors are closer than this. */
#define TWIN_DISTANCE (0.293 * DESCRIPTOR_LENGTH)
#define MIN_PERIOD 0.02 /* This and the next two are fractions of the diameter. */
#define SEARCH_REACH 0.01
#define MIN_TOLERANCE 0.001

typedef struct Inspection {
    Calibration *calib;
    const Solution *solution;
    const Features *features;
} Inspection;

/* Returns the nearest twin along one axis, so that all the twins of a pattern are the same step
 * apart. */
static const Feature *next_twin(Features features, const Feature *feature, int axis,
                                double diameter) {
    const Feature *twin = NULL;
    double nearest = INFINITY;
    for (const Feature *other = features.items; other < features.items + features.count; other++) {
        const double along = other->at[axis] - feature->at[axis];
        const double aside = fabs(other->at[!axis] - feature->at[!axis]);
        if (along > MAX(MIN_PERIOD * diameter, aside) && along + 3 * aside < nearest &&
            feature_distance(feature, other) < square(TWIN_DISTANCE)) {
            nearest = along + 3 * aside;
            twin = other;
        }
    }
    return twin;
}

static bool repeats_along(const Inspection *inspection, int index, int axis) {
    Calibration *calib = inspection->calib;
    const Features features = inspection->features[(size_t)index * calib->moments];
    const double diameter = calib->pictures[index].diameter;
    Match items[TESTED_FEATURES];
    Matches twins = {items, 0}, found = {0};
    const int tested = MIN(features.count, TESTED_FEATURES);
    for (int i = 0; i < tested; i++) {
        const Feature *feature = &features.items[i * features.count / tested];
        const Feature *twin = next_twin(features, feature, axis, diameter);
        if (twin)
            items[twins.count++] =
                (Match){{{feature->at[0], feature->at[1]}, {twin->at[0], twin->at[1]}}, 0};
    }
    const Camera still = {.rotation = IDENTITY, .lens = inspection->solution->cameras[index].lens};
    const PairFit fit = pair_fit(&twins, &still.lens, &still.lens, SEARCH_REACH / 2 * diameter);
    if (fit.score < MIN_MATCHES)
        return false;
    const Camera rotated = {.rotation = fit.rotation, .lens = still.lens};
    const TrackCounts counts = track(calib, (const int[]){index, index}, &still, &rotated,
                                     (TrackParams){SEARCH_REACH, TESTED_CORNERS}, &found);
    const double tolerance = MAX(4 * inspection->solution->noise, MIN_TOLERANCE) * diameter;
    const double exact = pair_fit(&found, &still.lens, &still.lens, tolerance).score;
    free(found.items);
    return counts.tried >= MIN_CORNERS && counts.found > 0.85 * counts.tried &&
           exact >= 0.5 * found.count;
}

static void inspect(void *context, int index, int worker) {
    (void)worker;
    const Inspection *inspection = context;
    inspection->calib->pictures[index].repeats =
        inspection->solution->cameras[index].placed &&
        (repeats_along(inspection, index, 0) || repeats_along(inspection, index, 1));
}

WeftStatus repeats_find(Calibration *calib, const Solution *solution, const Features *features) {
    return calibration_run(calib, calib->count, inspect, &(Inspection){calib, solution, features});
}
