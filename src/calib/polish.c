#include "calib/polish.h"

#include "calib/bundle.h"
#include "calib/guess.h"
#include "calib/pair_fit.h"
#include "calib/picture.h"
#include "calib/track.h"

/* Times the median error: two standard deviations above the mean, if errors are normal. */
#define OUTLYING 2.0

typedef struct Round {
    Job *job;
    Solution *solution;
    Search search;
} Round;

static WeftStatus link_every_pair(Job *job, Solution *solution) {
    Link *links = calloc(job->pair_count, sizeof *links);
    if (!links)
        return FAIL_MEMORY(job->error);
    for (int i = 0; i < job->pair_count; i++)
        links[i] = (Link){.pictures = {job->pairs[i].pictures[0], job->pairs[i].pictures[1]}};
    for (Link *old = solution->links; old < solution->links + solution->link_count; old++)
        if (old->used)
            links[job_pair(job, old->pictures[0], old->pictures[1]) - job->pairs] = *old;
        else
            free(old->matches.items);
    free(solution->links);
    solution->links = links;
    solution->link_count = job->pair_count;
    return WEFT_OK;
}

/* Chance correlations are scattered over the search; true ones share one rotation. */
static bool is_coherent(const Round *round, const Link *link, const Matches *matches) {
    const Camera *cameras = round->solution->cameras;
    const double span = round->job->pictures[link->pictures[1]].span;
    const PairFit fit = pair_fit(matches, &cameras[link->pictures[0]].lens,
                                 &cameras[link->pictures[1]].lens, round->search.reach / 4 * span);
    return fit.score > LEAST_MATCHES - 1 && fit.score > (link->used ? 0.2 : 0.4) * matches->count;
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
    link->agreement = track(round->job, link->pictures, first, second, round->search, &found);
    if (is_coherent(round, link, &found)) {
        const Matches old = link->matches;
        link->matches = found;
        link->used = true;
        found = old;
    }
    free(found.items);
}

static void drop_outliers(const Job *job, Solution *solution) {
    for (Link *link = solution->links; link < solution->links + solution->link_count; link++) {
        if (!link->used)
            continue;
        const double typical = MAX(link_error(job, solution, link), solution->noise);
        const double limit = OUTLYING * typical * job->pictures[link->pictures[1]].span;
        int kept = 0;
        for (int i = 0; i < link->matches.count; i++)
            if (match_error(solution, link, &link->matches.items[i], 1) <= limit)
                link->matches.items[kept++] = link->matches.items[i];
        link->matches.count = kept;
    }
}

/* Distortion that turns back inside the picture would leave its corners out. */
static bool lenses_are_sound(const Job *job, const Solution *solution) {
    for (int i = 0; i < job->count; i++)
        if (solution->cameras[i].placed &&
            lens_angle(&solution->cameras[i].lens, 0.52 * job->pictures[i].span) < 0)
            return false;
    return true;
}

/* Keeps the further freedom only if it leaves less than `share` of the noise. */
static WeftStatus try_freedom(Job *job, Solution *solution, Freedom freedom, double share,
                              bool *kept) {
    Solution *trial = malloc(sizeof *trial);
    if (!trial)
        return FAIL_MEMORY(job->error);
    *trial = *solution;
    /* The less noise is left, the more the matches count against the priors: so go round again. */
    WeftStatus status = WEFT_OK;
    double before = INFINITY;
    while (status == WEFT_OK && trial->noise < 0.9 * before) {
        before = trial->noise;
        status = bundle_adjust(job, trial, freedom, 2 * before);
    }
    *kept = trial->noise < share * solution->noise && lenses_are_sound(job, trial);
    if (*kept)
        *solution = *trial;
    free(trial);
    return status;
}

WeftStatus polish_solution(Job *job, Solution *solution) {
    static const double reaches[] = {0.03, 0.015};
    TRY(link_every_pair(job, solution));
    const int spots = CLAMP(600 / job->count, 48, 256);
    for (int i = 0; i < COUNT_OF(reaches); i++) {
        TRY(job_run(job, job->pair_count, track_link,
                    &(Round){job, solution, {reaches[i], spots}}));
        TRY(bundle_adjust(job, solution, FREE_BARREL, reaches[i] / 4));
    }
    TRY(bundle_adjust(job, solution, FREE_BARREL, 3 * solution->noise));
    bool whole_lens, each_lens = false;
    TRY(try_freedom(job, solution, FREE_LENS, 1, &whole_lens));
    /* Rigs of several cameras, and zooms that crept, differ a little from picture to picture. */
    if (!job->dual)
        TRY(try_freedom(job, solution, FREE_EACH_LENS, 0.7, &each_lens));
    drop_outliers(job, solution);
    const Freedom freedom = each_lens ? FREE_EACH_LENS : whole_lens ? FREE_LENS : FREE_BARREL;
    return try_freedom(job, solution, freedom, INFINITY, &whole_lens);
}
