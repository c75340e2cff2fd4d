#include "calib/guess.h"

#include "calib/pair_fit.h"
#include "calib/picture.h"

enum { MAX_CHOICES = 96 };

#define SAME_ZOOM 0.03

typedef struct Verdict {
    double scores[MAX_CHOICES];
    double best, zoom; /* the second picture's zoom over the first's, if that was needed */
} Verdict;

typedef struct Survey {
    Job *job;
    Guess choices[MAX_CHOICES];
    int count;
    Verdict *verdicts;
} Survey;

static bool all_circles(const Job *job) {
    int circles = 0;
    for (int i = 0; i < job->count; i++)
        circles += job->pictures[i].radius > 0;
    return 2 * circles > job->count;
}

Lens guess_lens(const Job *job, const Guess *guess, int index) {
    const Picture *picture = &job->pictures[index];
    if (picture->radius && !all_circles(job))
        return picture_lens(picture, true, picture->span / EXACT_PI);
    return picture_lens(picture, guess->fisheye, guess->focal * picture->zoom * picture->span);
}

static void add_range(Survey *survey, bool fisheye, double from, double to, double factor) {
    for (int step = 0; from * exact_pow(factor, step) < to; step++)
        survey->choices[survey->count++] = (Guess){fisheye, false, from * exact_pow(factor, step)};
}

static void add_hint(Survey *survey, bool fisheye) {
    for (int i = 0; i < survey->job->count; i++) {
        const Picture *picture = &survey->job->pictures[i];
        if (picture->hinted_focal[fisheye]) {
            survey->choices[survey->count++] = (Guess){
                fisheye, true, picture->hinted_focal[fisheye] / picture->span / picture->zoom};
            return;
        }
    }
}

/* Circles of 130 to 280 degrees; across the diagonal, fisheyes of 95 to 240 degrees and other
 * lenses of 10 to 145. Thin overlaps need fine steps. */
static void list_choices(Survey *survey) {
    const Job *job = survey->job;
    const bool circles = all_circles(job);
    if (!circles && job->params->lens != WEFT_LENS_HINT_FISHEYE) {
        add_hint(survey, false);
        add_range(survey, false, 0.16, 1, 1.1);
        add_range(survey, false, 1.1, 6, 1.3);
    }
    if (job->params->lens == WEFT_LENS_HINT_RECTILINEAR)
        return;
    add_hint(survey, true);
    if (circles)
        add_range(survey, true, 1 / RADIANS(280), 1 / RADIANS(job->dual ? 180 : 130), 1.02);
    else
        add_range(survey, true, 1 / RADIANS(240), 1 / RADIANS(95), 1.05);
}

/* The typical ratio of distances in the second picture to those in the first. */
static double apparent_zoom(const Job *job, const Pair *pair) {
    enum { DRAWS = 200 };
    double ratios[DRAWS];
    uint64_t random = 1;
    int count = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        const Match *a = &pair->candidates.items[random_below(&random, pair->candidates.count)];
        const Match *b = &pair->candidates.items[random_below(&random, pair->candidates.count)];
        if (distance2(a->at[0], b->at[0]) > 1)
            ratios[count++] = distance2(a->at[1], b->at[1]) / distance2(a->at[0], b->at[0]);
    }
    const Picture *first = &job->pictures[pair->pictures[0]];
    const Picture *second = &job->pictures[pair->pictures[1]];
    return median(ratios, count) * first->span * first->zoom / (second->span * second->zoom);
}

static double try_choices(const Survey *survey, const Pair *pair, double zoom, double *scores) {
    const Job *job = survey->job;
    double best = 0;
    for (int i = 0; i < survey->count; i++) {
        const Lens first = guess_lens(job, &survey->choices[i], pair->pictures[0]);
        Lens second = guess_lens(job, &survey->choices[i], pair->pictures[1]);
        lens_set(&second, LOG_FOCAL, exact_log(second.focal * zoom));
        scores[i] = pair_fit(&pair->candidates, &first, &second,
                             LOOSE_TOLERANCE / 2 * job->pictures[pair->pictures[1]].span)
                        .score;
        best = MAX(best, scores[i]);
    }
    return best;
}

static void judge_pair(void *context, int index, int worker) {
    (void)worker;
    const Survey *survey = context;
    const Pair *pair = &survey->job->pairs[index];
    Verdict *verdict = &survey->verdicts[index];
    *verdict = (Verdict){.zoom = 1};
    if (pair->candidates.count < LEAST_MATCHES)
        return;
    verdict->best = try_choices(survey, pair, 1, verdict->scores);
    const double zoom = apparent_zoom(survey->job, pair);
    if (survey->job->dual || fabs(zoom - 1) < SAME_ZOOM || zoom < 0.2 || zoom > 5)
        return;
    double scores[MAX_CHOICES];
    const double zoomed = try_choices(survey, pair, zoom, scores);
    if (zoomed > 1.4 * verdict->best + 2 * LEAST_MATCHES) {
        verdict->best = zoomed;
        verdict->zoom = zoom;
    }
}

/* Hands zooms on through the best pairs. Returns whether any picture's has changed. */
static bool spread_zooms(const Survey *survey) {
    Job *job = survey->job;
    double zooms[MAX_PICTURES] = {0};
    for (int known = 0; known < job->count; known++) {
        int best = -1, next = 0;
        for (int i = 0; i < job->pair_count; i++) {
            const int *ends = job->pairs[i].pictures;
            if (!zooms[ends[0]] != !zooms[ends[1]] &&
                (best < 0 || survey->verdicts[i].best > survey->verdicts[best].best))
                best = i;
        }
        if (best < 0) {
            zooms[next] = 1;
            continue;
        }
        const int *ends = job->pairs[best].pictures;
        if (zooms[ends[0]])
            zooms[ends[1]] = zooms[ends[0]] * survey->verdicts[best].zoom;
        else
            zooms[ends[0]] = zooms[ends[1]] / survey->verdicts[best].zoom;
    }
    bool changed = false;
    for (int i = job->count - 1; i >= 0; i--) {
        Picture *picture = &job->pictures[i];
        int same = picture->lens;
        while (job->pictures[same].lens != picture->lens || zooms[same] != zooms[i])
            same++;
        picture->lens = same;
        picture->zoom *= zooms[i];
        changed |= zooms[i] != 1;
    }
    return changed;
}

/* A pair counts by the square root of its matches, so that no single one decides. */
static double total_score(const Survey *survey, int choice) {
    double sum = 0;
    for (int i = 0; i < survey->job->pair_count; i++) {
        const Verdict *verdict = &survey->verdicts[i];
        if (verdict->best >= LEAST_MATCHES - 1)
            sum += verdict->scores[choice] / sqrt(verdict->best);
    }
    return sum;
}

/* The best of each kind: rectilinear or fisheye, hinted or not. */
static int shortlist(const Survey *survey, Guess guesses[MAX_GUESSES]) {
    double scores[MAX_GUESSES] = {0}, best = 0;
    Guess kinds[MAX_GUESSES];
    for (int i = 0; i < survey->count; i++) {
        const Guess *choice = &survey->choices[i];
        const int kind = 2 * choice->fisheye + !choice->hinted;
        /* Where the matches cannot tell, an ordinary lens is likelier. */
        const double oddness = square(exact_log(choice->focal / usual_focal(choice->fisheye)));
        const double score = total_score(survey, i) / (1 + 0.02 * oddness);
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

WeftStatus guess_lenses(Job *job, Guess guesses[MAX_GUESSES], int *count) {
    Survey survey = {.job = job, .verdicts = calloc(job->pair_count, sizeof(Verdict))};
    if (!survey.verdicts)
        return FAIL_MEMORY(job->error);
    list_choices(&survey);
    pool_run(job->pool, job->pair_count, judge_pair, &survey);
    if (spread_zooms(&survey))
        pool_run(job->pool, job->pair_count, judge_pair, &survey);
    *count = shortlist(&survey, guesses);
    free(survey.verdicts);
    return WEFT_OK;
}
