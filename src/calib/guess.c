#include "calib/guess.h"

#include "calib/pair_fit.h"
#include "calib/picture.h"

enum { MAX_CHOICES = 96 };

#define SAME_ZOOM 0.03

typedef struct PairScores {
    double scores[MAX_CHOICES];
    /* `zoom` is the second picture's zoom over the first's, or 1 if they fit without one. */
    double best, zoom;
} PairScores;

typedef struct LensSearch {
    Calibration *calib;
    LensGuess choices[MAX_CHOICES];
    int count;
    PairScores *results;
} LensSearch;

static bool mostly_circles(const Calibration *calib) {
    int circles = 0;
    for (int i = 0; i < calib->count; i++)
        circles += calib->pictures[i].radius > 0;
    return 2 * circles > calib->count;
}

Lens guess_lens(const Calibration *calib, const LensGuess *guess, int index) {
    const Picture *picture = &calib->pictures[index];
    if (calib->knows_lenses)
        return picture_known_lens(picture);
    if (picture->radius && !mostly_circles(calib))
        return picture_lens(picture, true, picture->diameter / EXACT_PI);
    return picture_lens(picture, guess->fisheye, guess->focal * picture->zoom * picture->diameter);
}

static void add_range(LensSearch *search, bool fisheye, double from, double to, double factor) {
    for (int step = 0; from * exact_pow(factor, step) < to; step++)
        search->choices[search->count++] =
            (LensGuess){fisheye, false, from * exact_pow(factor, step)};
}

static void add_hint(LensSearch *search, bool fisheye) {
    for (int i = 0; i < search->calib->count; i++) {
        const Picture *picture = &search->calib->pictures[i];
        if (picture->hinted_focal[fisheye]) {
            search->choices[search->count++] = (LensGuess){
                fisheye, true, picture->hinted_focal[fisheye] / picture->diameter / picture->zoom};
            return;
        }
    }
}

/* The choices are circular fisheyes of 130 to 280 degrees, other fisheyes of 95 to 240 degrees
 * across the diagonal, and rectilinear lenses of 10 to 145 degrees. Circles get the finest steps,
 * since their overlaps are thin. */
static void list_choices(LensSearch *search) {
    const Calibration *calib = search->calib;
    const bool circles = mostly_circles(calib);
    if (!circles && calib->params->lens != WEFT_LENS_HINT_FISHEYE) {
        add_hint(search, false);
        add_range(search, false, 0.16, 1, 1.1);
        add_range(search, false, 1.1, 6, 1.3);
    }
    if (calib->params->lens == WEFT_LENS_HINT_RECTILINEAR)
        return;
    add_hint(search, true);
    if (circles)
        add_range(search, true, 1 / RADIANS(280), 1 / RADIANS(calib->dual ? 180 : 130), 1.02);
    else
        add_range(search, true, 1 / RADIANS(240), 1 / RADIANS(95), 1.05);
}

/* Returns the median ratio of distances in the second picture to those in the first. */
static double apparent_zoom(const Calibration *calib, const Pair *pair) {
    enum { DRAWS = 200 };
    double ratios[DRAWS];
    uint64_t random = 1;
    int count = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        const Match *a = &pair->candidates.items[random_below(&random, pair->candidates.count)];
        const Match *b = &pair->candidates.items[random_below(&random, pair->candidates.count)];
        if (distance_2d(a->at[0], b->at[0]) > 1)
            ratios[count++] = distance_2d(a->at[1], b->at[1]) / distance_2d(a->at[0], b->at[0]);
    }
    const Picture *first = &calib->pictures[pair->pictures[0]];
    const Picture *second = &calib->pictures[pair->pictures[1]];
    return median(ratios, count) * first->diameter * first->zoom /
           (second->diameter * second->zoom);
}

static double try_choices(const LensSearch *search, const Pair *pair, double zoom, double *scores) {
    Calibration *calib = search->calib;
    double best = 0;
    for (int i = 0; i < search->count && !calibration_is_cancelled(calib); i++) {
        const Lens first = guess_lens(calib, &search->choices[i], pair->pictures[0]);
        Lens second = guess_lens(calib, &search->choices[i], pair->pictures[1]);
        lens_set(&second, LOG_FOCAL, exact_log(second.focal * zoom));
        scores[i] = pair_fit(&pair->candidates, &first, &second,
                             LOOSE_TOLERANCE / 2 * calib->pictures[pair->pictures[1]].diameter)
                        .score;
        best = MAX(best, scores[i]);
    }
    return best;
}

static void score_pair(void *context, int index, int worker) {
    (void)worker;
    const LensSearch *search = context;
    const Pair *pair = &search->calib->pairs[index];
    PairScores *result = &search->results[index];
    *result = (PairScores){.zoom = 1};
    if (pair->candidates.count < MIN_MATCHES || pair->is_foreign)
        return;
    result->best = try_choices(search, pair, 1, result->scores);
    const double zoom = apparent_zoom(search->calib, pair);
    if (search->calib->dual || fabs(zoom - 1) < SAME_ZOOM || zoom < 0.2 || zoom > 5)
        return;
    double scores[MAX_CHOICES];
    const double zoomed = try_choices(search, pair, zoom, scores);
    if (zoomed > 1.4 * result->best + 2 * MIN_MATCHES) {
        result->best = zoomed;
        result->zoom = zoom;
    }
}

/* Propagates relative zooms along a spanning tree of the best pairs. Returns whether any picture's
 * zoom has changed. */
static bool propagate_zooms(const LensSearch *search) {
    Calibration *calib = search->calib;
    double zooms[MAX_PICTURES] = {0};
    for (int known = 0; known < calib->count; known++) {
        int best = -1, next = 0;
        for (int i = 0; i < calib->pair_count; i++) {
            const int *ends = calib->pairs[i].pictures;
            if (!zooms[ends[0]] != !zooms[ends[1]] &&
                (best < 0 || search->results[i].best > search->results[best].best))
                best = i;
        }
        if (best < 0) {
            while (zooms[next])
                next++;
            zooms[next] = 1;
            continue;
        }
        const int *ends = calib->pairs[best].pictures;
        if (zooms[ends[0]])
            zooms[ends[1]] = zooms[ends[0]] * search->results[best].zoom;
        else
            zooms[ends[0]] = zooms[ends[1]] / search->results[best].zoom;
    }
    bool changed = false;
    for (int i = calib->count - 1; i >= 0; i--) {
        Picture *picture = &calib->pictures[i];
        int same = picture->lens;
        while (calib->pictures[same].lens != picture->lens || zooms[same] != zooms[i])
            same++;
        picture->lens = same;
        picture->zoom *= zooms[i];
        changed |= zooms[i] != 1;
    }
    return changed;
}

/* A pair's weight is the square root of its score, so that no single pair decides. */
static double total_score(const LensSearch *search, int choice) {
    double sum = 0;
    for (int i = 0; i < search->calib->pair_count; i++) {
        const PairScores *result = &search->results[i];
        if (result->best >= MIN_MATCHES - 1)
            sum += result->scores[choice] / sqrt(result->best);
    }
    return sum;
}

/* Keeps the best choice of each kind: rectilinear or fisheye, hinted or not. */
static int shortlist(const LensSearch *search, LensGuess guesses[MAX_GUESSES]) {
    double scores[MAX_GUESSES] = {0}, best = 0;
    LensGuess kinds[MAX_GUESSES];
    for (int i = 0; i < search->count; i++) {
        const LensGuess *choice = &search->choices[i];
        const int kind = 2 * choice->fisheye + !choice->hinted;
        /* If the matches cannot decide, a focal length near the usual one is the more likely. */
        const double deviation = square(exact_log(choice->focal / usual_focal(choice->fisheye)));
        const double score = total_score(search, i) / (1 + 0.02 * deviation);
        if (score > scores[kind]) {
            scores[kind] = score;
            kinds[kind] = *choice;
        }
        best = MAX(best, score);
    }
    int count = 0;
    for (int kind = 0; kind < MAX_GUESSES; kind++)
        if (scores[kind] > 0.5 * best)
            guesses[count++] = kinds[kind];
    return count;
}

WeftStatus guess_lenses(Calibration *calib, LensGuess guesses[MAX_GUESSES], int *count) {
    if (calib->knows_lenses) {
        guesses[0] = (LensGuess){0};
        *count = 1;
        return WEFT_OK;
    }
    LensSearch search = {.calib = calib,
                         .results = calloc(calib->pair_count + 1, sizeof(PairScores))};
    if (!search.results)
        return FAIL_MEMORY(calib->error);
    list_choices(&search);
    WeftStatus status = calibration_run(calib, calib->pair_count, score_pair, &search);
    if (status == WEFT_OK && propagate_zooms(&search))
        status = calibration_run(calib, calib->pair_count, score_pair, &search);
    *count = shortlist(&search, guesses);
    free(search.results);
    return status;
}
