#include "calib/solve.h"

#include "calib/assemble.h"
#include "calib/dual.h"
#include "calib/feature.h"
#include "calib/picture.h"
#include "calib/polish.h"
#include "calib/repeat.h"
#include "calib/track.h"

enum { LEAST_DUAL_MATCHES = 8, SMALL_SET = 8 };

static const Effort FIRST_EFFORT = {0.3e6, 1200}, FULL_EFFORT = {1.0e6, 3000};

typedef struct Pass {
    Job *job;
    const Solution *known; /* NULL at first */
    Effort effort;
    const bool *settled; /* pictures that keep their features, and need no matches among them */
    Features *features;
} Pass;

/* Whether features must be looked for in a view that undoes the lens, and which lens that is. */
static bool view_lens(const Pass *pass, int index, Lens *lens) {
    const Picture *picture = &pass->job->pictures[index];
    if (pass->known && solution_placed(pass->job, pass->known)) {
        const Lens *known = &pass->known->cameras[picture->lens].lens;
        *lens = picture_lens(picture, known->fisheye, known->focal);
        return known->focal < 0.5 * picture->span || known->fisheye;
    }
    const double hinted = picture->hinted_focal[1];
    *lens = picture_lens(picture, true, hinted ? hinted : usual_focal(true) * picture->span);
    return picture->radius || pass->job->params->lens == WEFT_LENS_HINT_FISHEYE;
}

static void find_features(void *context, int index, int worker) {
    (void)worker;
    const Pass *pass = context;
    Job *job = pass->job;
    const int picture = index / job->moments;
    if (pass->settled[picture])
        return;
    free(pass->features[index].items);
    Lens lens;
    const bool undo = view_lens(pass, picture, &lens);
    Effort effort = pass->effort;
    effort.pixels *= job->pictures[picture].radius ? 2 : 1;
    pass->features[index] = features_find(job, &job->pictures[picture], index % job->moments,
                                          undo ? &lens : NULL, job->dual ? RADIANS(60) : 0, effort);
}

static WeftStatus gather_candidates(Pass *pass) {
    Job *job = pass->job;
    TRY(job_run(job, job->count * job->moments, find_features, pass));
    TRY(job_progress(job, pass->known ? 0.7 : 0.3));
    return features_match(job, pass->features, pass->settled);
}

/* A fisheye, and a lens that contradicts its hint, must earn their place. */
static double merit(const Job *job, const Solution *solution) {
    if (!solution_placed(job, solution) || (job->dual && !dual_is_back_to_back(solution)))
        return 0;
    int first = 0;
    while (!solution->cameras[first].placed)
        first++;
    return solution_score(job, solution) * (solution->cameras[first].lens.fisheye ? 0.95 : 1) *
           (solution->hinted ? 1.05 : 1);
}

/* Many pictures that fit a rectilinear lens this closely were not taken with a fisheye. */
static bool is_beyond_doubt(const Job *job, const Solution *solution) {
    return solution_placed(job, solution) > 2 * SMALL_SET && !solution->cameras[0].lens.fisheye &&
           solution->noise < 0.001;
}

/* Solves from each guess, and replaces `best` with any that does better. */
static WeftStatus solve_from_candidates(Job *job, Solution **best) {
    Guess guesses[MAX_GUESSES];
    int count;
    TRY(guess_lenses(job, guesses, &count));
    for (int i = 0; i < count; i++) {
        if (guesses[i].fisheye && is_beyond_doubt(job, *best))
            continue;
        Solution *solution = calloc(1, sizeof *solution);
        WeftStatus status =
            solution ? links_from_features(job, &guesses[i], solution) : FAIL_MEMORY(job->error);
        if (status == WEFT_OK)
            status = assemble(job, solution);
        if (status == WEFT_OK && merit(job, solution) > merit(job, *best)) {
            Solution *beaten = *best;
            *best = solution;
            solution = beaten;
        }
        solution_destroy(solution);
        TRY(status);
    }
    return WEFT_OK;
}

static bool seen_distorted(const Job *job, const Solution *solution) {
    return solution->cameras[0].lens.fisheye && !job->pictures[0].radius &&
           job->params->lens != WEFT_LENS_HINT_FISHEYE;
}

/* A second look pays if a picture is missing, or a fisheye was first seen with its distortion. In a
 * large set it is for the missing pictures alone. */
static WeftStatus solve_from_features(Job *job, Features *features, Solution **solution) {
    bool settled[MAX_PICTURES] = {0};
    TRY(gather_candidates(&(Pass){job, NULL, FIRST_EFFORT, settled, features}));
    TRY(solve_from_candidates(job, solution));
    TRY(job_progress(job, 0.4));
    const bool whole = solution_placed(job, *solution) == job->count;
    const bool distorted = seen_distorted(job, *solution);
    if (job->dual || (whole && !distorted))
        return WEFT_OK;
    for (int i = 0; i < job->count && job->count > SMALL_SET && !distorted; i++)
        settled[i] = (*solution)->cameras[i].placed;
    TRY(gather_candidates(
        &(Pass){job, *solution, whole ? FIRST_EFFORT : FULL_EFFORT, settled, features}));
    return solve_from_candidates(job, solution);
}

static WeftStatus finish_dual(Job *job, Solution *solution) {
    if (!solution_placed(job, solution))
        TRY(dual_search(job, solution));
    TRY(polish_solution(job, solution));
    Link *link = &solution->links[0];
    if (!link->used || link->matches.count < LEAST_DUAL_MATCHES ||
        !dual_is_back_to_back(solution)) {
        link->used = false;
        dual_set_nominal(job, 0, 0, solution);
    }
    return WEFT_OK;
}

static WeftStatus finish(Job *job, const Features *features, Solution *solution) {
    TRY(job_progress(job, 0.85));
    if (job->dual)
        return finish_dual(job, solution);
    if (!solution_placed(job, solution))
        return WEFT_OK;
    TRY(polish_solution(job, solution));
    return repeats_find(job, solution, features);
}

static WeftStatus list_pairs(Job *job) {
    const int count = job->count * (job->count - 1) / 2;
    if (!(job->pairs = calloc(count, sizeof *job->pairs)))
        return FAIL_MEMORY(job->error);
    job->pair_count = count;
    for (int second = 1; second < job->count; second++)
        for (int first = 0; first < second; first++)
            *job_pair(job, first, second) = (Pair){.pictures = {first, second}};
    return WEFT_OK;
}

WeftStatus solve(Job *job, Solution **solution) {
    if (!(*solution = calloc(1, sizeof **solution)))
        return FAIL_MEMORY(job->error);
    for (int i = 0; i < job->count; i++)
        (*solution)->cameras[i].lens = guess_lens(job, &(Guess){.focal = usual_focal(false)}, i);
    TRY(list_pairs(job));
    TRY(spots_find(job));
    TRY(job_progress(job, 0.05));
    Features *features = calloc((size_t)job->count * job->moments, sizeof *features);
    if (!features)
        return FAIL_MEMORY(job->error);
    WeftStatus status = solve_from_features(job, features, solution);
    if (status == WEFT_OK)
        status = finish(job, features, *solution);
    for (int i = 0; i < job->count * job->moments; i++)
        free(features[i].items);
    free(features);
    return status;
}
