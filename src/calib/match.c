/* Matches features by their looks, and keeps the matches that their neighbours agree with. */
#include <string.h>

#include "base/cpu_level.h"
#include "calib/feature.h"

/* In a large set, coarse features choose each picture's likeliest partners. */
enum { PREVIEW_FEATURES = 320, PARTNERS = 8, BATCH = 4, SUPPORTERS = 2 };

#define DISTINCT_RATIO 0.85 /* of the best distance to the second best */
#define NEIGHBOURHOOD 0.12  /* of the span */

typedef struct Nearest {
    int index;
    int32_t best, second;
} Nearest;

typedef struct Likeness {
    const Feature *features[2];
} Likeness;

typedef struct Matching {
    Job *job;
    const Features *features;
    const bool *settled;
    int *previews; /* for each pair; NULL once the partners are chosen */
} Matching;

static inline void offer(Nearest *nearest, int index, int32_t distance) {
    if (distance < nearest->best)
        *nearest = (Nearest){index, distance, nearest->best};
    else if (distance < nearest->second)
        nearest->second = distance;
}

/* Several sums at once, so that each load serves them all. */
static inline __attribute__((always_inline)) void compare_all(Features a, Features b, Nearest *of_a,
                                                              Nearest *of_b) {
    for (int i = 0; i < a.count; i += BATCH) {
        const int16_t *rows[BATCH];
        for (int k = 0; k < BATCH; k++)
            rows[k] = a.items[MIN(i + k, a.count - 1)].descriptor;
        for (int j = 0; j < b.count; j++) {
            int32_t dots[BATCH] = {0};
            for (int bin = 0; bin < DESCRIPTOR_SIZE; bin++)
                for (int k = 0; k < BATCH; k++)
                    dots[k] += rows[k][bin] * b.items[j].descriptor[bin];
            for (int k = 0; k < BATCH && i + k < a.count; k++) {
                const int32_t distance = a.items[i + k].energy + b.items[j].energy - 2 * dots[k];
                offer(&of_a[i + k], j, distance);
                offer(&of_b[j], i + k, distance);
            }
        }
    }
}

#ifdef __x86_64__
__attribute__((target("avx2")))
#endif
static void
compare_all_avx2(Features a, Features b, Nearest *of_a, Nearest *of_b) {
    compare_all(a, b, of_a, of_b);
}

static bool is_distinct(const Nearest *nearest) {
    return nearest->best < square(DISTINCT_RATIO) * nearest->second;
}

/* The features that are each other's clear favourite. */
static int find_alike(Job *job, Features a, Features b, Likeness *alike) {
    Nearest *of_a = job_alloc(job, a.count + b.count, sizeof *of_a);
    if (!of_a)
        return 0;
    Nearest *of_b = of_a + a.count;
    for (int i = 0; i < a.count + b.count; i++)
        of_a[i] = (Nearest){-1, INT32_MAX, INT32_MAX};
    if (cpu_level_available(CPU_AVX2))
        compare_all_avx2(a, b, of_a, of_b);
    else
        compare_all(a, b, of_a, of_b);
    int count = 0;
    for (int i = 0; i < a.count; i++) {
        const int j = of_a[i].index;
        if (j >= 0 && of_b[j].index == i && is_distinct(&of_a[i]) && is_distinct(&of_b[j]))
            alike[count++] = (Likeness){{&a.items[i], &b.items[j]}};
    }
    free(of_a);
    return count;
}

/* Whether the turn and scale between one match's features roughly predict the other match. This
 * holds nearby whatever the lens, and with parallax too. */
static bool predicts(const Likeness *match, const Likeness *other, double span) {
    const Feature *a = match->features[0], *b = match->features[1];
    const double x = other->features[0]->at[0] - a->at[0], y = other->features[0]->at[1] - a->at[1];
    const double apart = x * x + y * y;
    if (apart > square(NEIGHBOURHOOD * span) || apart < square(0.002 * span))
        return false;
    const double norm = square(a->arm[0]) + square(a->arm[1]);
    const double cosine = (b->arm[0] * a->arm[0] + b->arm[1] * a->arm[1]) / norm;
    const double sine = (b->arm[1] * a->arm[0] - b->arm[0] * a->arm[1]) / norm;
    const double step[2] = {cosine * x - sine * y, sine * x + cosine * y};
    const double expected[2] = {b->at[0] + step[0], b->at[1] + step[1]};
    return distance2(expected, other->features[1]->at) < 0.4 * length2(step[0], step[1]);
}

static bool is_supported(const Likeness *alike, int count, int index, double span) {
    int supporters = 0;
    for (int i = 0; i < count && supporters < SUPPORTERS; i++)
        supporters +=
            predicts(&alike[index], &alike[i], span) && predicts(&alike[i], &alike[index], span);
    return supporters == SUPPORTERS;
}

/* A spot that comes again, at another orientation or moment, is no further evidence. */
static void add_if_new(Matches *matches, const Likeness *likeness, int moment, double span) {
    Match match = {.moment = moment};
    for (int side = 0; side < 2; side++)
        memcpy(match.at[side], likeness->features[side]->at, sizeof match.at[side]);
    for (int i = 0; i < matches->count; i++)
        if (distance2(matches->items[i].at[0], match.at[0]) < 0.002 * span &&
            distance2(matches->items[i].at[1], match.at[1]) < 0.004 * span)
            return;
    matches->items[matches->count++] = match;
}

static bool reserve(Job *job, Matches *matches, int more) {
    Match *items = realloc(matches->items, (matches->count + more + 1) * sizeof *items);
    if (items)
        matches->items = items;
    else
        job->out_of_memory = true;
    return items;
}

static Features coarsest(Features features) {
    const int count = MIN(features.count, PREVIEW_FEATURES);
    return count ? (Features){features.items + features.count - count, count} : features;
}

static void match_pair(void *context, int index, int worker) {
    (void)worker;
    const Matching *matching = context;
    Job *job = matching->job;
    Pair *pair = &job->pairs[index];
    if (matching->settled[pair->pictures[0]] && matching->settled[pair->pictures[1]])
        return;
    const bool preview = matching->previews;
    const double span = job->pictures[pair->pictures[0]].span;
    for (int moment = 0; (preview || pair->searched) && moment < job->moments; moment++) {
        const Features a = matching->features[pair->pictures[0] * job->moments + moment];
        const Features b = matching->features[pair->pictures[1] * job->moments + moment];
        Likeness *alike = job_alloc(job, a.count, sizeof *alike);
        if (!alike)
            return;
        const int count =
            find_alike(job, preview ? coarsest(a) : a, preview ? coarsest(b) : b, alike);
        const bool keep = !preview && reserve(job, &pair->candidates, count);
        for (int i = 0; i < count; i++) {
            if (preview)
                matching->previews[index] += is_supported(alike, count, i, 2 * span) ? 16 : 1;
            else if (keep && is_supported(alike, count, i, span))
                add_if_new(&pair->candidates, &alike[i], moment, span);
        }
        free(alike);
    }
}

/* Pictures that were taken one after the other are always tried. */
static void choose_partners(const Job *job, const int *previews, int picture) {
    for (int other = 0; other < job->count; other++) {
        if (other == picture)
            continue;
        Pair *pair = job_pair(job, picture, other);
        int better = 0;
        for (int rival = 0; rival < job->count; rival++)
            better += rival != picture && previews[job_pair(job, picture, rival) - job->pairs] >=
                                              previews[pair - job->pairs];
        pair->searched |= better <= PARTNERS || abs(other - picture) == 1;
    }
}

WeftStatus features_match(Job *job, const Features *features, const bool *settled) {
    Matching matching = {job, features, settled, NULL};
    const bool few = job->count <= PARTNERS + 2;
    for (int i = 0; i < job->pair_count; i++)
        job->pairs[i].searched = few;
    if (!few) {
        if (!(matching.previews = calloc(job->pair_count, sizeof *matching.previews)))
            return FAIL_MEMORY(job->error);
        pool_run(job->pool, job->pair_count, match_pair, &matching);
        for (int picture = 0; picture < job->count; picture++)
            choose_partners(job, matching.previews, picture);
        free(matching.previews);
        matching.previews = NULL;
    }
    return job_run(job, job->pair_count, match_pair, &matching);
}
