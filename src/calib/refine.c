#include "calib/refine.h"

#include "calib/bundle.h"
#include "calib/guess.h"
#include "calib/pair_fit.h"
#include "calib/pairs.h"
#include "calib/picture.h"
#include "calib/track.h"

/* A match is an outlier beyond this multiple of the median error. For Gaussian noise that is about
 * two standard deviations above the mean error. */
#define OUTLIER_FACTOR 2.0
/* Known lenses are refined if that leaves the first fraction of the error, and are doubted if it
 * leaves the second: adjusting them also hides some parallax, but seldom that much. An error of
 * NEGLIGIBLE_NOISE times the diameter is no reason for either. */
#define CLEARLY_LESS 0.75
#define FAR_LESS 0.35
#define NEGLIGIBLE_NOISE 2e-4

typedef struct Round {
    Calibration *calib;
    Solution *solution;
    TrackParams search;
} Round;

static WeftStatus link_every_pair(Calibration *calib, Solution *solution) {
    TRY(pairs_add_predicted(calib, solution));
    Link *links = calloc(calib->pair_count, sizeof *links);
    if (!links)
        return FAIL_MEMORY(calib->error);
    for (int i = 0; i < calib->pair_count; i++)
        links[i] = (Link){.pictures = {calib->pairs[i].pictures[0], calib->pairs[i].pictures[1]}};
    for (Link *old = solution->links; old < solution->links + solution->link_count; old++)
        if (old->used)
            links[calibration_pair(calib, old->pictures[0], old->pictures[1]) - calib->pairs] =
                *old;
        else
            free(old->matches.items);
    free(solution->links);
    solution->links = links;
    solution->link_count = calib->pair_count;
    return WEFT_OK;
}

/* False matches are scattered over the search area, while true ones fit one rotation. */
static bool is_coherent(const Round *round, const Link *link, const Matches *matches) {
    const Camera *cameras = round->solution->cameras;
    const double diameter = round->calib->pictures[link->pictures[1]].diameter;
    const PairFit fit =
        pair_fit(matches, &cameras[link->pictures[0]].lens, &cameras[link->pictures[1]].lens,
                 round->search.reach / 4 * diameter);
    return fit.score > MIN_MATCHES - 1 && fit.score > (link->used ? 0.2 : 0.4) * matches->count;
}

/* Where tracking finds too little, a link keeps the matches that it has. */
static void track_link(void *context, int index, int worker) {
    (void)worker;
    const Round *round = context;
    Link *link = &round->solution->links[index];
    const Camera *first = &round->solution->cameras[link->pictures[0]];
    const Camera *second = &round->solution->cameras[link->pictures[1]];
    if (!first->placed || !second->placed)
        return;
    Matches found = {0};
    link->tracked = track(round->calib, link->pictures, first, second, round->search, &found);
    if (is_coherent(round, link, &found)) {
        const Matches old = link->matches;
        link->matches = found;
        link->used = true;
        found = old;
    }
    free(found.items);
}

static void drop_outliers(const Calibration *calib, Solution *solution) {
    for (Link *link = solution->links; link < solution->links + solution->link_count; link++) {
        if (!link->used)
            continue;
        const double typical = MAX(link_error(calib, solution, link), solution->noise);
        const double limit = OUTLIER_FACTOR * typical * calib->pictures[link->pictures[1]].diameter;
        int kept = 0;
        for (int i = 0; i < link->matches.count; i++)
            if (match_error(solution, link, &link->matches.items[i], 1) <= limit)
                link->matches.items[kept++] = link->matches.items[i];
        link->matches.count = kept;
    }
}

/* A distortion that stops being monotonic inside the picture would cut off its corners. A known
 * lens may end there as it is, and must then not end much sooner. */
static bool is_monotonic(const Picture *picture, const Lens *lens) {
    const double corner = 0.52 * picture->diameter;
    if (lens_angle(lens, corner) >= 0)
        return true;
    if (!lens->known)
        return false;
    const Lens given = picture_known_lens(picture);
    return lens_reach(lens, corner) > 0.97 * lens_reach(&given, corner);
}

static bool lenses_are_monotonic(const Calibration *calib, const Solution *solution) {
    for (int i = 0; i < calib->count; i++)
        if (solution->cameras[i].placed &&
            !is_monotonic(&calib->pictures[i], &solution->cameras[i].lens))
            return false;
    return true;
}

/* Adjusts the bundle with more free parameters, and keeps the result only if its noise is less than
 * `fraction` of the old noise. */
static WeftStatus try_free_params(Calibration *calib, Solution *solution, FreeParams free_params,
                                  double fraction, bool *kept) {
    Solution *trial = malloc(sizeof *trial);
    if (!trial)
        return FAIL_MEMORY(calib->error);
    *trial = *solution;
    /* As the noise falls, the matches gain weight against the priors, so this repeats while it
     * helps. */
    WeftStatus status = WEFT_OK;
    double before = INFINITY;
    while (status == WEFT_OK && trial->noise < 0.9 * before) {
        before = trial->noise;
        status = bundle_adjust(calib, trial, free_params, 2 * before);
    }
    *kept = trial->noise < fraction * solution->noise && lenses_are_monotonic(calib, trial);
    if (*kept)
        *solution = *trial;
    free(trial);
    return status;
}

static WeftStatus restore_lenses(Calibration *calib, Solution *solution) {
    for (int i = 0; i < calib->count; i++)
        solution->cameras[i].lens = picture_known_lens(&calib->pictures[i]);
    TRY(bundle_adjust(calib, solution, FREE_NOTHING, LOOSE_TOLERANCE));
    return bundle_adjust(calib, solution, FREE_NOTHING, 2 * solution->noise);
}

/* The priors hold a lens that is far from the truth, and a row of pictures may fit it passably. */
static WeftStatus try_other_lenses(Calibration *calib, Solution *solution,
                                   FreeParams *free_params) {
    if (solution->noise < NEGLIGIBLE_NOISE)
        return WEFT_OK;
    solution->distrusts_lenses = true;
    bool is_better;
    TRY(try_free_params(calib, solution, FREE_LENS, FAR_LESS, &is_better));
    solution->distrusts_lenses = is_better;
    *free_params = is_better ? FREE_LENS : *free_params;
    return WEFT_OK;
}

/* So far the known lenses have been free, so that a loop closes and corners are found even if they
 * are a little wrong. They now go back to the given values, unless they may be refined and that
 * clearly lowers the error. */
static WeftStatus settle_known_lenses(Calibration *calib, Solution *solution,
                                      FreeParams *free_params) {
    TRY(try_other_lenses(calib, solution, free_params));
    Solution *kept = malloc(sizeof *kept);
    if (!kept)
        return FAIL_MEMORY(calib->error);
    *kept = *solution;
    const WeftStatus status = restore_lenses(calib, kept);
    const double fraction =
        lenses_are_monotonic(calib, solution)
            ? (solution->noise + NEGLIGIBLE_NOISE) / (kept->noise + NEGLIGIBLE_NOISE)
            : 1;
    if (!calib->params->refines_lenses || fraction > CLEARLY_LESS) {
        kept->refined_noise = fraction < FAR_LESS ? solution->noise : 0;
        *solution = *kept;
        *free_params = FREE_NOTHING;
    }
    free(kept);
    return status;
}

WeftStatus refine_solution(Calibration *calib, Solution *solution) {
    static const double reaches[] = {0.03, 0.015};
    TRY(link_every_pair(calib, solution));
    const int corners = CLAMP(600 / calib->count, 48, 256);
    for (int i = 0; i < COUNT_OF(reaches); i++) {
        TRY(calibration_run(calib, calib->pair_count, track_link,
                            &(Round){calib, solution, {reaches[i], corners}}));
        TRY(bundle_adjust(calib, solution, FREE_BARREL, reaches[i] / 4));
    }
    TRY(bundle_adjust(calib, solution, FREE_BARREL, 3 * solution->noise));
    bool whole_lens, each_lens = false;
    TRY(try_free_params(calib, solution, FREE_LENS, 1, &whole_lens));
    /* In a rig of several cameras, or with a zoom that has crept, the lens differs a little from
     * picture to picture. */
    if (!calib->dual && !calib->knows_lenses)
        TRY(try_free_params(calib, solution, FREE_EACH_LENS, 0.7, &each_lens));
    FreeParams free_params = each_lens ? FREE_EACH_LENS : whole_lens ? FREE_LENS : FREE_BARREL;
    if (calib->knows_lenses)
        TRY(settle_known_lenses(calib, solution, &free_params));
    drop_outliers(calib, solution);
    return try_free_params(calib, solution, free_params, INFINITY, &whole_lens);
}
