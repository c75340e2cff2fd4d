/* Down is found in two steps. The first tells the vertical from the horizontals, and down from up,
 * and a close guess makes it needless. The second places it, by upright edges and by a skyline. */
#include "motion/verticals.h"

#include "base/error.h"
#include "base/util.h"
#include "motion/coverage.h"
#include "motion/rough_down.h"
#include "motion/skyline.h"
#include "motion/vanishing.h"
#include "motion/votes.h"

/* In a coarser picture, most of a landscape's poles and trunks are lost. */
enum { PIXELS = 1408 * 704 };

/* A guess that is this close leaves no doubt about which axis is the vertical one. */
#define CLOSE RADIANS(30.0)

/* The upright vote that is needed near a close guess, without one, and to say that the rig lies on
 * its side or hangs. */
#define MIN_UPRIGHT_CLOSE 4.0
#define MIN_UPRIGHT 7.5
#define MIN_UPRIGHT_OVERTURNED 12.0

/* A skyline needs this flat vote, edges along this share of it, and this much light above it. */
#define MIN_FLAT 0.25
#define MIN_SKYLINE 0.25
#define MIN_SKY 0.1

/* The standard error of a skyline, which may be a near shore or a gentle slope. */
#define SKYLINE_ERROR RADIANS(1.5)
/* The largest standard error that is called clear. */
#define MAX_ERROR RADIANS(3.5)

typedef struct Scene {
    const WeftView *view;
    const WeftImage *seen;
    Segments segments;
    Lighting lighting;
    double guess[3], reach;
} Scene;

WeftView verticals_choose_view(const WeftImage *seen) {
    return coverage_view(seen, PIXELS);
}

static const Vote *most_upright(const Votes *votes) {
    const Vote *best = votes->items;
    for (const Vote *vote = best; vote < votes->items + votes->count; vote++)
        best = vote->upright > best->upright ? vote : best;
    return best;
}

static const Vote *flattest(const Votes *votes) {
    const Vote *best = votes->items;
    for (const Vote *vote = best; vote < votes->items + votes->count; vote++)
        best = vote->flat > best->flat ? vote : best;
    return best;
}

/* The fit knows only its own peak of the votes. This widens its covariance by the other axes that
 * have nearly as many. */
static void allow_for_rivals(const Votes *votes, double peak, VanishingPoint *point) {
    Symmetric spread = {0};
    double total = 0;
    for (const Vote *vote = votes->items; vote < votes->items + votes->count; vote++) {
        const double weight = exact_exp(2 * MAX(vote->upright - peak, -10));
        double offset[3];
        matrix_apply(&point->frame, vote->axis, offset);
        total += weight;
        if (offset[2] < exact_cos(RADIANS(4.0)))
            symmetric_add(&spread, weight, offset[0], offset[1]);
    }
    point->covariance.xx += spread.xx / total;
    point->covariance.xy += spread.xy / total;
    point->covariance.yy += spread.yy / total;
}

static bool is_overturned(const Scene *scene, const double down[3]) {
    return vector_angle(down, scene->guess) > RADIANS(60.0);
}

static bool find_uprights(const Scene *scene, const Votes *votes, VanishingPoint *point) {
    const Vote *peak = most_upright(votes);
    const double least = scene->reach <= CLOSE              ? MIN_UPRIGHT_CLOSE
                         : is_overturned(scene, peak->axis) ? MIN_UPRIGHT_OVERTURNED
                                                            : MIN_UPRIGHT;
    if (peak->upright < least || !vanishing_fit(&scene->segments, peak->axis, point))
        return false;
    allow_for_rivals(votes, peak->upright, point);
    return true;
}

static bool find_skyline(const Scene *scene, const Votes *votes, double down[3]) {
    const Vote *peak = flattest(votes);
    vector_set(down, peak->axis[0], peak->axis[1], peak->axis[2]);
    return peak->flat >= MIN_FLAT && lighting_suits(&scene->lighting, down) >= MIN_SKY &&
           skyline_fit(&scene->segments, scene->view, scene->seen, down) >= MIN_SKYLINE;
}

/* Moves the point towards the skyline's down, as a Kalman filter would, and returns the variance
 * that is left. It is raised if the two disagree by more than their errors allow. */
static double join_skyline(VanishingPoint *point, const double skyline[3]) {
    const double own = SKYLINE_ERROR * SKYLINE_ERROR;
    const Symmetric prior = point->covariance;
    double offset[3];
    matrix_apply(&point->frame, skyline, offset);
    double pull[2] = {offset[0], offset[1]};
    symmetric_solve((Symmetric){prior.xx + own, prior.xy, prior.yy + own}, pull);
    matrix_undo(&point->frame,
                (double[3]){prior.xx * pull[0] + prior.xy * pull[1],
                            prior.xy * pull[0] + prior.yy * pull[1], 1},
                point->axis);
    vector_normalize(point->axis);
    const double worst = symmetric_largest_eigenvalue(prior);
    const double surprise = (pull[0] * offset[0] + pull[1] * offset[1]) / 2;
    return worst * own / (worst + own) * MAX(surprise, 1);
}

/* Finds down and returns its variance, which is infinite if nothing shows it. */
static double place(const Scene *scene, const Votes *votes, double down[3]) {
    VanishingPoint point;
    if (!find_uprights(scene, votes, &point)) {
        /* One line is too little evidence that a rig lies on its side. */
        const bool is_found = find_skyline(scene, votes, down) && !is_overturned(scene, down);
        return is_found ? SKYLINE_ERROR * SKYLINE_ERROR : INFINITY;
    }
    double variance = symmetric_largest_eigenvalue(point.covariance);
    /* Where the upright edges are sure, a street's slope could only mislead. */
    if (variance > SKYLINE_ERROR * SKYLINE_ERROR / 4 && find_skyline(scene, votes, down))
        variance = join_skyline(&point, down);
    vector_set(down, point.axis[0], point.axis[1], point.axis[2]);
    return variance;
}

static WeftStatus find(Scene *scene, const WeftImage *picture, Verticals *verticals,
                       WeftError *error) {
    TRY(segments_find(scene->view, picture, scene->seen, &scene->segments, error));
    if (!scene->segments.count)
        return WEFT_OK;
    TRY(lighting_measure(scene->view, picture, scene->seen, &scene->lighting, error));
    const double *centre = scene->guess;
    double radius = scene->reach;
    RoughDown rough;
    if (scene->reach > CLOSE) {
        TRY(rough_down_find(&scene->segments, &scene->lighting, scene->guess, scene->reach, &rough,
                            error));
        if (!rough.is_clear)
            return WEFT_OK;
        centre = rough.down;
        radius = ROUGH_DOWN_RIVALS / 2;
    }
    Votes votes;
    TRY(votes_count(&scene->segments, centre, radius, RADIANS(2.0), &votes, error));
    const double deviation = sqrt(place(scene, &votes, verticals->down));
    free(votes.items);
    verticals->error = DEGREES(deviation);
    verticals->is_clear =
        deviation <= MAX_ERROR && vector_angle(verticals->down, scene->guess) <= scene->reach;
    return WEFT_OK;
}

WeftStatus verticals_find(const WeftView *view, const WeftImage *picture, const WeftImage *seen,
                          const double guess[3], double reach, Verticals *verticals,
                          WeftError *error) {
    *verticals = (Verticals){0};
    Scene scene = {.view = view,
                   .seen = seen,
                   .guess = {guess[0], guess[1], guess[2]},
                   .reach = RADIANS(CLAMP(reach, 0, 180))};
    if (!vector_normalize(scene.guess))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the guess of down has no direction");
    const WeftStatus status = find(&scene, picture, verticals, error);
    free(scene.segments.items);
    return status;
}
