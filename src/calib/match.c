/* Matches features by their descriptors, and keeps the matches that are consistent with their
 * neighbours. */
#include <string.h>

#include "calib/feature_index.h"
#include "calib/nearest.h"
#include "calib/pairs.h"

/* In a large set, a preview with only the coarsest features chooses the PARTNERS pictures that each
 * picture is fully compared with. */
enum { PREVIEW_FEATURES = 320, PARTNERS = 8, SUPPORTERS = 2 };

/* The nearest descriptor must be this much closer than the second nearest. */
#define LOWE_RATIO 0.85
#define NEIGHBOURHOOD 0.12 /* This is a fraction of the diameter. */

typedef struct FeatureMatch {
    const Feature *features[2];
} FeatureMatch;

typedef struct Matching {
    Calibration *calib;
    const Features *features;
    const bool *skipped;
    int *previews; /* The preview's score for each pair, or NULL after the preview. */
} Matching;

static bool passes_ratio_test(const Nearest *nearest) {
    return nearest->best < square(LOWE_RATIO) * nearest->second;
}

/* Finds the features that are each other's nearest neighbour, and pass the ratio test both ways. */
static int find_mutual_matches(Calibration *calib, Features a, Features b, FeatureMatch *matched) {
    Nearest *of_a = calibration_alloc(calib, a.count + b.count, sizeof *of_a);
    if (!of_a)
        return 0;
    Nearest *of_b = of_a + a.count;
    nearest_find(a, b, of_a, of_b);
    int count = 0;
    for (int i = 0; i < a.count; i++) {
        const int j = of_a[i].index;
        if (j >= 0 && of_b[j].index == i && passes_ratio_test(&of_a[i]) &&
            passes_ratio_test(&of_b[j]))
            matched[count++] = (FeatureMatch){{&a.items[i], &b.items[j]}};
    }
    free(of_a);
    return count;
}

/* Returns whether the rotation and scale between one match's two features roughly predict the other
 * match. For nearby matches this holds with any lens, and even with parallax. */
static bool predicts(const FeatureMatch *match, const FeatureMatch *other, double diameter) {
    const Feature *a = match->features[0], *b = match->features[1];
    const double x = other->features[0]->at[0] - a->at[0], y = other->features[0]->at[1] - a->at[1];
    const double apart = x * x + y * y;
    if (apart > square(NEIGHBOURHOOD * diameter) || apart < square(0.002 * diameter))
        return false;
    const double norm = square(a->orientation[0]) + square(a->orientation[1]);
    const double cosine =
        (b->orientation[0] * a->orientation[0] + b->orientation[1] * a->orientation[1]) / norm;
    const double sine =
        (b->orientation[1] * a->orientation[0] - b->orientation[0] * a->orientation[1]) / norm;
    const double step[2] = {cosine * x - sine * y, sine * x + cosine * y};
    const double expected[2] = {b->at[0] + step[0], b->at[1] + step[1]};
    return distance_2d(expected, other->features[1]->at) < 0.4 * length_2d(step[0], step[1]);
}

static bool is_supported(const FeatureMatch *matched, int count, int index, double diameter) {
    int supporters = 0;
    for (int i = 0; i < count && supporters < SUPPORTERS; i++)
        supporters += predicts(&matched[index], &matched[i], diameter) &&
                      predicts(&matched[i], &matched[index], diameter);
    return supporters == SUPPORTERS;
}

/* A point that is matched again, at another orientation or moment, adds no evidence. */
static void add_if_new(Matches *matches, const FeatureMatch *found, int moment, double diameter) {
    Match match = {.moment = moment};
    for (int side = 0; side < 2; side++)
        memcpy(match.at[side], found->features[side]->at, sizeof match.at[side]);
    for (int i = 0; i < matches->count; i++)
        if (distance_2d(matches->items[i].at[0], match.at[0]) < 0.002 * diameter &&
            distance_2d(matches->items[i].at[1], match.at[1]) < 0.004 * diameter)
            return;
    matches->items[matches->count++] = match;
}

static bool reserve(Calibration *calib, Matches *matches, int more) {
    Match *items = realloc(matches->items, (matches->count + more + 1) * sizeof *items);
    if (items)
        matches->items = items;
    else
        calib->out_of_memory = true;
    return items;
}

static Features coarsest(Features features) {
    const int count = MIN(features.count, PREVIEW_FEATURES);
    return count ? (Features){features.items + features.count - count, count} : features;
}

static void match_pair(void *context, int index, int worker) {
    (void)worker;
    const Matching *matching = context;
    Calibration *calib = matching->calib;
    Pair *pair = &calib->pairs[index];
    if (matching->skipped[pair->pictures[0]] && matching->skipped[pair->pictures[1]])
        return;
    const bool preview = matching->previews;
    const double diameter = calib->pictures[pair->pictures[0]].diameter;
    for (int moment = 0; (preview || pair->searched) && moment < calib->moments; moment++) {
        if (calibration_is_cancelled(calib))
            return;
        const Features a = matching->features[pair->pictures[0] * calib->moments + moment];
        const Features b = matching->features[pair->pictures[1] * calib->moments + moment];
        FeatureMatch *matched = calibration_alloc(calib, a.count, sizeof *matched);
        if (!matched)
            return;
        const int count = find_mutual_matches(calib, preview ? coarsest(a) : a,
                                              preview ? coarsest(b) : b, matched);
        const bool keep = !preview && reserve(calib, &pair->candidates, count);
        for (int i = 0; i < count; i++) {
            if (preview)
                matching->previews[index] += is_supported(matched, count, i, 2 * diameter) ? 16 : 1;
            else if (keep && is_supported(matched, count, i, diameter))
                add_if_new(&pair->candidates, &matched[i], moment, diameter);
        }
        free(matched);
    }
    pair->candidates.items =
        shrink_to_fit(pair->candidates.items, pair->candidates.count, sizeof(Match));
}

/* Consecutive pictures are always compared. */
static void choose_partners(const Calibration *calib, const int *previews, int picture) {
    int own[MAX_PICTURES], count = 0;
    for (int index = 0; index < calib->pair_count; index++)
        if (calib->pairs[index].pictures[0] == picture ||
            calib->pairs[index].pictures[1] == picture)
            own[count++] = index;
    for (int i = 0; i < count; i++) {
        Pair *pair = &calib->pairs[own[i]];
        int better = 0;
        for (int rival = 0; rival < count; rival++)
            better += previews[own[rival]] >= previews[own[i]];
        pair->searched |= better <= PARTNERS || pair->pictures[1] - pair->pictures[0] == 1;
    }
}

WeftStatus features_match(Calibration *calib, const Features *features, const bool *skipped) {
    Matching matching = {calib, features, skipped, NULL};
    const bool few = calib->count <= PARTNERS + 2;
    for (int i = 0; i < calib->pair_count; i++)
        calib->pairs[i].searched = few;
    if (calib->count > FEW_PICTURES)
        TRY(feature_index_add_pairs(calib, features, skipped));
    if (!few) {
        if (!(matching.previews = calloc(calib->pair_count, sizeof *matching.previews)))
            return FAIL_MEMORY(calib->error);
        const WeftStatus status = calibration_run(calib, calib->pair_count, match_pair, &matching);
        for (int picture = 0; picture < calib->count && status == WEFT_OK; picture++)
            choose_partners(calib, matching.previews, picture);
        free(matching.previews);
        matching.previews = NULL;
        TRY(status);
    }
    TRY(calibration_run(calib, calib->pair_count, match_pair, &matching));
    pairs_drop_empty(calib);
    return WEFT_OK;
}
