/* Decides between a flat subject and a camera that turns. */
#include "calib/bundle.h"
#include "calib/flat/flat.h"
#include "calib/flat/mosaic.h"
#include "calib/flat/plane_fit.h"
#include "calib/guess.h"
#include "calib/pair_fit.h"
#include "calib/picture.h"

enum { JUDGED_PAIRS = 12, FOCAL_STEPS = 16, LARGE_SET = 16 };

/* These are fractions of the diameter. The lenses that are tried see 145 to 23 degrees across it.
 */
#define FINE_TOLERANCE 0.004
#define SHORTEST_FOCAL 0.16
#define FOCAL_STEP 1.2
#define LONGEST_USUAL_FOCAL 4.0
/* A subject that leaves more than this is not taken for flat unasked. Where a hinted lens shows
 * that the camera did not turn, it may have some relief, as the ground under a drone has. */
#define MOST_NOISE 0.003
#define MOST_HINTED_NOISE 0.01
/* Two errors that differ by less than this factor do not tell two models apart. */
#define CLEAR_FACTOR 1.5
#define EXACT_PIXELS 0.1 /* A fit this close, in the calibrator's copy, leaves nothing to gain. */

/* How many of the richest pairs' candidates each model explains, as a sum of fractions. The turns
 * are with the hinted lens, and with the best of the tried ones. */
typedef struct PairScores {
    double similarity, homography, hinted_turn, turn;
} PairScores;

static int list_richest(const Calibration *calib, const Pair **richest) {
    int count = 0;
    for (const Pair *pair = calib->pairs; pair < calib->pairs + calib->pair_count; pair++) {
        if (pair->candidates.count < MIN_MATCHES)
            continue;
        int place = count;
        for (; place && richest[place - 1]->candidates.count < pair->candidates.count; place--)
            richest[place] = richest[place - 1];
        richest[place] = pair;
        count = MIN(count + 1, JUDGED_PAIRS);
    }
    return count;
}

/* `focal` is a fraction of the diameter, or 0 for the hinted focal length. */
static Lens tried_lens(const Calibration *calib, int index, double focal) {
    const Picture *picture = &calib->pictures[index];
    return picture_lens(picture, false,
                        focal ? focal * picture->diameter : picture->hinted_focal[0]);
}

static double score_turns(const Calibration *calib, const Pair **pairs, int count, double focal) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        const int *ends = pairs[i]->pictures;
        const Lens first = tried_lens(calib, ends[0], focal);
        const Lens second = tried_lens(calib, ends[1], focal);
        const double tolerance = FINE_TOLERANCE * calib->pictures[ends[1]].diameter;
        sum += pair_fit(&pairs[i]->candidates, &first, &second, tolerance).score /
               pairs[i]->candidates.count;
    }
    return sum;
}

static bool is_hinted(const Calibration *calib) {
    for (int i = 0; i < calib->count; i++)
        if (!calib->pictures[i].hinted_focal[0])
            return false;
    return true;
}

static PairScores score_pairs(const Calibration *calib) {
    const Pair *pairs[JUDGED_PAIRS + 1];
    const int count = list_richest(calib, pairs);
    PairScores scores = {.hinted_turn = is_hinted(calib) ? score_turns(calib, pairs, count, 0) : 0};
    for (int step = 0; step < FOCAL_STEPS; step++)
        scores.turn = fmax(scores.turn, score_turns(calib, pairs, count,
                                                    SHORTEST_FOCAL * exact_pow(FOCAL_STEP, step)));
    for (int i = 0; i < count; i++) {
        const Matches *matches = &pairs[i]->candidates;
        const Lens first = tried_lens(calib, pairs[i]->pictures[0], 1);
        const Lens second = tried_lens(calib, pairs[i]->pictures[1], 1);
        const double diameter = calib->pictures[pairs[i]->pictures[1]].diameter;
        const PlaneFit fit = plane_fit(matches, &first, &second, FINE_TOLERANCE * diameter);
        scores.similarity += fit.similarity_score / matches->count;
        scores.homography += fit.score / matches->count;
    }
    return scores;
}

/* This is quick, and spares most panoramas the work of a flat solution. */
static bool may_be_flat(const Calibration *calib) {
    if (calib->params->lens != WEFT_LENS_HINT_AUTO || calib->dual || calib->knows_lenses ||
        calib->moments > 1)
        return false;
    for (int i = 0; i < calib->count; i++)
        if (calib->pictures[i].radius)
            return false;
    const PairScores scores = score_pairs(calib);
    const double nearly_all = 0.9 * scores.homography;
    return scores.hinted_turn < nearly_all &&
           (scores.turn < nearly_all || scores.turn < 1.1 * scores.similarity);
}

static void adopt_groups(Calibration *calib, const Solution *solution) {
    for (int i = 0; i < calib->count; i++)
        calib->pictures[i].group = solution->cameras[i].group;
}

WeftStatus flat_solve(Calibration *calib, Solution **solution) {
    TRY(mosaic_solve(calib, INFINITY, solution));
    adopt_groups(calib, *solution);
    return WEFT_OK;
}

static void adopt_rival(Calibration *calib, Solution **solution) {
    solution_destroy(*solution);
    *solution = calib->flat_rival;
    calib->flat_rival = NULL;
    adopt_groups(calib, *solution);
}

static bool are_placed(const Solution *solution, const Link *link) {
    return solution->cameras[link->pictures[0]].placed &&
           solution->cameras[link->pictures[1]].placed;
}

/* A ring of pictures has a link that no plane can close. This says whether there is one that a
 * turning camera closes, or with NULL, any at all. */
static bool has_open_loop(const Calibration *calib, const Solution *flat, const Solution *turning) {
    for (const Link *link = flat->links; link < flat->links + flat->link_count; link++)
        if (link->strength > 0 && !link->used && are_placed(flat, link) &&
            (!turning ||
             (are_placed(turning, link) && link_error(calib, turning, link) < LOOSE_TOLERANCE)))
            return true;
    return false;
}

static double most_noise(const Calibration *calib) {
    return is_hinted(calib) ? MOST_HINTED_NOISE : MOST_NOISE;
}

static bool is_plausible(const Calibration *calib, const Solution *flat) {
    return flat->has_travelled && flat->noise < most_noise(calib);
}

/* In a large set it saves much time not to try a turning camera. Here the hinted lens has already
 * failed on the pairs. */
static bool is_certain(const Calibration *calib, const Solution *flat) {
    const Picture *first = calib->pictures;
    const double exact = EXACT_PIXELS * first->input->frames[0].factor / first->diameter;
    return solution_placed(calib, flat) > MAX(LARGE_SET, calib->count / 2) &&
           !has_open_loop(calib, flat, NULL) &&
           (is_hinted(calib) ? flat->noise < MOST_NOISE : flat->similarity_noise < exact);
}

WeftStatus flat_consider(Calibration *calib, Solution **solution) {
    if (!may_be_flat(calib))
        return WEFT_OK;
    TRY(mosaic_solve(calib, most_noise(calib), &calib->flat_rival));
    if (is_plausible(calib, calib->flat_rival) && is_certain(calib, calib->flat_rival))
        adopt_rival(calib, solution);
    return WEFT_OK;
}

/* Returns the typical error that a solution leaves in the matches of `owner`. */
static double error_on(const Calibration *calib, const Solution *solution, const Solution *owner) {
    double sum = 0, weight = 1e-9;
    for (const Link *link = owner->links; link < owner->links + owner->link_count; link++)
        if (link->used && are_placed(solution, link)) {
            sum += link->matches.count * link_error(calib, solution, link);
            weight += link->matches.count;
        }
    return sum / weight;
}

/* Says whether the turning camera has had to take a far longer lens than is likely. */
static bool has_overlong_lens(const Calibration *calib, const Solution *turning) {
    for (int i = 0; i < calib->count; i++) {
        const Picture *picture = &calib->pictures[i];
        const double likely =
            is_hinted(calib) ? picture->hinted_focal[0] : LONGEST_USUAL_FOCAL * picture->diameter;
        if (turning->cameras[i].placed && turning->cameras[i].lens.focal < CLEAR_FACTOR * likely)
            return false;
    }
    return true;
}

/* A homography has more freedom than a turn, so it must do far better. A similarity has about as
 * little, and a turn with a long lens imitates it. Unless a hint vouches for that lens, the turn
 * must then do clearly better. */
static bool fits_better(const Calibration *calib, const Solution *flat, const Solution *turning) {
    const int more_placed = solution_placed(calib, flat) - solution_placed(calib, turning);
    if (!is_plausible(calib, flat) || has_open_loop(calib, flat, turning))
        return false;
    if (10 * abs(more_placed) > solution_placed(calib, flat))
        return more_placed > 0 && flat->noise < MOST_NOISE;
    const double turn_error = error_on(calib, turning, flat);
    if (2 * flat->noise < fmin(turn_error, turning->noise))
        return true;
    /* A lens that is cropped or misdescribed still turns far better than a similarity fits. */
    if (has_overlong_lens(calib, turning) &&
        (!flat->has_tilts || flat->similarity_noise < 2 * turn_error) &&
        flat->noise < CLEAR_FACTOR * turn_error)
        return true;
    return !is_hinted(calib) &&
           flat->similarity_noise < fmin(CLEAR_FACTOR * turn_error, MOST_NOISE);
}

WeftStatus flat_choose(Calibration *calib, Solution **solution) {
    if (!calib->flat_rival)
        return WEFT_OK;
    /* The turning camera's second pass may have found more candidates. */
    const int placed = solution_placed(calib, calib->flat_rival);
    if (placed < calib->count && (!placed || is_plausible(calib, calib->flat_rival)))
        TRY(mosaic_solve(calib, most_noise(calib), &calib->flat_rival));
    if (fits_better(calib, calib->flat_rival, *solution))
        adopt_rival(calib, solution);
    return WEFT_OK;
}
