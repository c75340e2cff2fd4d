#include "calib/solve.h"

#include "calib/assemble.h"
#include "calib/budget.h"
#include "calib/dual.h"
#include "calib/feature.h"
#include "calib/flat/flat.h"
#include "calib/groups.h"
#include "calib/picture.h"
#include "calib/refine.h"
#include "calib/repeat.h"
#include "calib/track.h"

enum { MIN_DUAL_MATCHES = 8, SMALL_SET = 8 };

typedef struct Pass {
    Calibration *calib;
    const Solution *known; /* The first pass's solution, or NULL during the first pass. */
    FeatureBudget budget;
    /* These pictures keep their features, and are not matched with each other again. */
    const bool *skipped;
    Features *features;
} Pass;

/* Returns whether features must be detected in an undistorted view, and sets the lens to undistort
 * with. */
static bool view_lens(const Pass *pass, int index, Lens *lens) {
    const Picture *picture = &pass->calib->pictures[index];
    if (pass->calib->knows_lenses) {
        *lens = picture_known_lens(picture);
        return true;
    }
    if (pass->calib->params->lens == WEFT_LENS_HINT_FLAT || (pass->known && pass->known->is_flat))
        return false;
    if (pass->known && solution_placed(pass->calib, pass->known)) {
        const Lens *known = &pass->known->cameras[picture->lens].lens;
        *lens = picture_lens(picture, known->fisheye, known->focal);
        return known->focal < 0.5 * picture->diameter || known->fisheye;
    }
    const double hinted = picture->hinted_focal[1];
    *lens = picture_lens(picture, true, hinted ? hinted : usual_focal(true) * picture->diameter);
    return picture->radius || pass->calib->params->lens == WEFT_LENS_HINT_FISHEYE;
}

/* A whole fisheye circle is searched at twice the size. */
static FeatureBudget budget_of(const Pass *pass, int index) {
    const Picture *picture = &pass->calib->pictures[index];
    FeatureBudget budget = pass->budget;
    if (picture->radius || (pass->calib->knows_lenses && picture_known_lens(picture).fisheye))
        budget.pixels *= 2;
    return budget;
}

static Demand demand_of(const Pass *pass) {
    Demand demand = {.each_thread = 1};
    for (int i = 0; i < pass->calib->count; i++) {
        const FeatureBudget budget = pass->skipped[i] ? FIRST_BUDGET : budget_of(pass, i);
        demand.shared += pass->calib->moments * budget_picture_bytes(budget.features);
        demand.each_thread = MAX(demand.each_thread, features_working_bytes(budget));
    }
    return demand;
}

static void find_features(void *context, int index, int worker) {
    (void)worker;
    const Pass *pass = context;
    Calibration *calib = pass->calib;
    const int picture = index / calib->moments;
    if (pass->skipped[picture])
        return;
    free(pass->features[index].items);
    Lens lens = {0};
    const bool undistorts = view_lens(pass, picture, &lens);
    pass->features[index] = features_find(calib, &calib->pictures[picture], index % calib->moments,
                                          undistorts ? &lens : NULL, calib->dual ? RADIANS(60) : 0,
                                          budget_of(pass, picture));
}

static WeftStatus gather_candidates(Pass *pass) {
    Calibration *calib = pass->calib;
    TRY(budget_run(calib, demand_of(pass), calib->count * calib->moments, find_features, pass));
    TRY(calibration_progress(calib, pass->known ? 0.7 : 0.3));
    return features_match(calib, pass->features, pass->skipped);
}

/* The score slightly favours rectilinear lenses, and lenses that agree with the hints. */
static double adjusted_score(const Calibration *calib, const Solution *solution) {
    if (!solution_placed(calib, solution) || (calib->dual && !dual_is_back_to_back(solution)))
        return 0;
    int first = 0;
    while (!solution->cameras[first].placed)
        first++;
    return solution_score(calib, solution) * (solution->cameras[first].lens.fisheye ? 0.95 : 1) *
           (solution->hinted ? 1.05 : 1);
}

/* Many pictures that fit a rectilinear lens this closely were not taken with a fisheye. */
static bool is_surely_rectilinear(const Calibration *calib, const Solution *solution) {
    return solution_placed(calib, solution) > 2 * SMALL_SET && !solution->cameras[0].lens.fisheye &&
           solution->noise < 0.001;
}

/* Solves from each guess, and replaces `best` with any that does better. */
static WeftStatus solve_from_candidates(Calibration *calib, Solution **best) {
    if (calib->params->lens == WEFT_LENS_HINT_FLAT || (*best)->is_flat)
        return flat_solve(calib, best);
    LensGuess guesses[MAX_GUESSES];
    int count;
    TRY(guess_lenses(calib, guesses, &count));
    for (int i = 0; i < count; i++) {
        if (guesses[i].fisheye && is_surely_rectilinear(calib, *best))
            continue;
        Solution *solution = calloc(1, sizeof *solution);
        WeftStatus status = solution ? links_from_features(calib, &guesses[i], solution)
                                     : FAIL_MEMORY(calib->error);
        if (status == WEFT_OK)
            status = assemble(calib, solution);
        if (status == WEFT_OK && adjusted_score(calib, solution) > adjusted_score(calib, *best)) {
            Solution *beaten = *best;
            *best = solution;
            solution = beaten;
        }
        solution_destroy(solution);
        TRY(status);
    }
    return WEFT_OK;
}

static bool needs_undistorted_pass(const Calibration *calib, const Solution *solution) {
    return !calib->knows_lenses && solution->cameras[0].lens.fisheye &&
           !calib->pictures[0].radius && calib->params->lens != WEFT_LENS_HINT_FISHEYE;
}

/* A second pass is worthwhile if a picture is unplaced, or if the lens turned out to be a fisheye
 * that the first pass did not undistort. In a large set, only the unplaced pictures are searched
 * again. */
static WeftStatus solve_from_features(Calibration *calib, Features *features, Solution **solution) {
    bool skipped[MAX_PICTURES] = {0};
    TRY(gather_candidates(&(Pass){calib, NULL, FIRST_BUDGET, skipped, features}));
    TRY(flat_consider(calib, solution));
    if (!(*solution)->is_flat)
        TRY(solve_from_candidates(calib, solution));
    TRY(calibration_progress(calib, 0.4));
    const bool whole = solution_placed(calib, *solution) == calib->count;
    const bool distorted = needs_undistorted_pass(calib, *solution);
    if (calib->dual || (whole && !distorted))
        return WEFT_OK;
    for (int i = 0; i < calib->count && calib->count > SMALL_SET && !distorted; i++)
        skipped[i] = (*solution)->cameras[i].placed;
    TRY(gather_candidates(
        &(Pass){calib, *solution, whole ? FIRST_BUDGET : FULL_BUDGET, skipped, features}));
    return solve_from_candidates(calib, solution);
}

/* Another panorama's matches may have misled the guess at the lens, so the largest is solved alone.
 */
static WeftStatus solve_largest_group(Calibration *calib, Solution **solution) {
    const int placed = solution_placed(calib, *solution);
    bool are_several = false;
    if (placed && placed < calib->count && !(*solution)->is_flat)
        TRY(groups_find(calib, *solution, &are_several));
    if (!are_several)
        return WEFT_OK;
    for (int i = 0; i < calib->count; i++)
        (*solution)->cameras[i].placed = false;
    for (int i = 0; i < (*solution)->link_count; i++)
        (*solution)->links[i].used = false;
    return solve_from_candidates(calib, solution);
}

static WeftStatus finish_dual(Calibration *calib, Solution *solution) {
    if (!solution_placed(calib, solution))
        TRY(dual_search(calib, solution));
    TRY(refine_solution(calib, solution));
    Link *link = &solution->links[0];
    if (!link->used || link->matches.count < MIN_DUAL_MATCHES || !dual_is_back_to_back(solution)) {
        link->used = false;
        solution->refined_noise = 0;
        dual_set_nominal(calib, 0, 0, solution);
    }
    return WEFT_OK;
}

static WeftStatus finish(Calibration *calib, const Features *features, Solution **solution) {
    TRY(calibration_progress(calib, 0.85));
    if (calib->dual)
        return finish_dual(calib, *solution);
    if (solution_placed(calib, *solution) && !(*solution)->is_flat)
        TRY(refine_solution(calib, *solution));
    TRY(flat_choose(calib, solution));
    return repeats_find(calib, *solution, features);
}

WeftStatus solve(Calibration *calib, Solution **solution) {
    if (!(*solution = calloc(1, sizeof **solution)))
        return FAIL_MEMORY(calib->error);
    for (int i = 0; i < calib->count; i++)
        (*solution)->cameras[i].lens =
            guess_lens(calib, &(LensGuess){.focal = usual_focal(false)}, i);
    TRY(calibration_list_pairs(calib));
    TRY(corners_find(calib));
    TRY(calibration_progress(calib, 0.05));
    Features *features = calloc((size_t)calib->count * calib->moments, sizeof *features);
    if (!features)
        return FAIL_MEMORY(calib->error);
    WeftStatus status = solve_from_features(calib, features, solution);
    if (status == WEFT_OK)
        status = solve_largest_group(calib, solution);
    if (status == WEFT_OK)
        status = finish(calib, features, solution);
    for (int i = 0; i < calib->count * calib->moments; i++)
        free(features[i].items);
    free(features);
    return status;
}
