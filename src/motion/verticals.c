/* Down is found in two steps. The first tells the vertical from the horizontals, and down from up,
 * and a close guess makes it needless. The second places it, by upright edges and by a horizon. */
#include "motion/verticals.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "motion/coverage.h"
#include "motion/lighting.h"
#include "motion/rotation.h"
#include "motion/vanishing.h"
#include "motion/votes.h"

enum { PIXELS = 1024 * 512 };

/* A guess that is this close cannot be taken for a horizontal. Further directions are rivals. */
#define CLOSE RADIANS(30.0)
/* The first step is good to this angle. */
#define ROUGH RADIANS(12.0)

/* These weigh the signs of down against each other, in natural logarithms of the odds. */
#define ODDS_OF_GUESS 3.5
#define ODDS_OF_HANGING 1.0
#define ODDS_OF_RISE 3.0
#define ODDS_OF_FLAT 12.0
#define ODDS_OF_BELT 20.0
#define ODDS_OF_LIGHT 4.0
#define MIN_LEAD 2.0

/* The upright vote that is needed near a close guess, and anywhere else. */
#define MIN_UPRIGHT_CLOSE 3.5
#define MIN_UPRIGHT 6.0

/* A horizon needs this flat vote, an edge along this share of what is seen of it, and this much
 * more light above it. */
#define MIN_FLAT 0.2
#define MIN_HORIZON 0.2
#define MIN_SKY 0.1

/* Standard errors: of a scene's walls with a rig's calibration, of a horizon, which may be a shore
 * or a gentle slope, and the most that is called clear. */
#define SCENE_ERROR RADIANS(0.3)
#define HORIZON_ERROR RADIANS(1.5)
#define MAX_ERROR RADIANS(5.0)

typedef struct Scene {
    const WeftView *view;
    const WeftImage *seen;
    Segments segments;
    Lighting lighting;
    double guess[3], reach;
} Scene;

/* Where the second step looks. */
typedef struct Search {
    double centre[3], radius, min_upright;
} Search;

WeftView verticals_choose_view(const WeftImage *seen) {
    return coverage_view(seen, PIXELS);
}

/* Returns the matrix B for which d^T B d says how much nearer to the horizon of d the edges lie
 * than the rest of what is seen. Far things gather there, and have the finest detail. */
static Matrix3 belt_of(const Scene *scene) {
    Matrix3 belt = scene->lighting.seen;
    const Segment *first = scene->segments.items, *end = first + scene->segments.count;
    double length = 0;
    for (const Segment *segment = first; segment < end; segment++)
        length += segment->length;
    for (const Segment *segment = first; segment < end; segment++)
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                belt.rows[row][column] -=
                    segment->length / length * segment->middle[row] * segment->middle[column];
    return belt;
}

/* Returns the logarithm of the odds that `down`, which is along the vote's axis, is right. */
static double odds_of(const Scene *scene, const Matrix3 *belt, const Vote *vote,
                      const double down[3]) {
    double turned[3];
    matrix_apply(belt, down, turned);
    const double cosine = vector_dot(down, scene->guess);
    /* Walls and trees rise further above a camera than they reach below it. */
    const double rise = -vote->offset * vector_dot(down, vote->axis);
    return (cosine > 0 ? ODDS_OF_GUESS * cosine * cosine : ODDS_OF_HANGING * cosine) +
           ODDS_OF_RISE * rise + ODDS_OF_FLAT * vote->flat +
           ODDS_OF_BELT * vector_dot(down, turned) -
           ODDS_OF_LIGHT * vector_dot(down, scene->lighting.up) +
           2 * exact_log(MAX(vote->upright / 4, 1));
}

/* Finds the likeliest down within reach, and returns its odds. If `other` is not NULL, directions
 * close to it are left out. */
static double likeliest(const Scene *scene, const Votes *votes, const double *other,
                        double best[3]) {
    const Matrix3 belt = belt_of(scene);
    const double in_reach = exact_cos(scene->reach), close = exact_cos(CLOSE);
    double most = -INFINITY;
    for (const Vote *vote = votes->items; vote < votes->items + votes->count; vote++)
        for (int sign = 1; sign >= -1; sign -= 2) {
            const double down[3] = {sign * vote->axis[0], sign * vote->axis[1],
                                    sign * vote->axis[2]};
            if (vector_dot(down, scene->guess) < in_reach - 1e-9 ||
                (other && vector_dot(down, other) > close))
                continue;
            const double odds = odds_of(scene, &belt, vote, down);
            if (odds > most) {
                most = odds;
                vector_set(best, down[0], down[1], down[2]);
            }
        }
    return most;
}

/* The first step. The search's radius is 0 if no direction has a clear lead. */
static WeftStatus choose_search(const Scene *scene, Search *search, WeftError *error) {
    *search = (Search){
        {scene->guess[0], scene->guess[1], scene->guess[2]}, scene->reach, MIN_UPRIGHT_CLOSE};
    if (scene->reach <= CLOSE)
        return WEFT_OK;
    Votes votes;
    double rival[3];
    TRY(votes_count(&scene->segments, scene->guess, scene->reach, RADIANS(3.5), &votes, error));
    const double odds = likeliest(scene, &votes, NULL, search->centre);
    const double lead = odds - likeliest(scene, &votes, search->centre, rival);
    search->radius = lead >= MIN_LEAD ? ROUGH : 0;
    search->min_upright = MIN_UPRIGHT;
    free(votes.items);
    return WEFT_OK;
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
        const double weight = exact_exp(3 * MAX(vote->upright - peak, -10));
        double offset[3];
        matrix_apply(&point->frame, vote->axis, offset);
        total += weight;
        if (offset[2] < exact_cos(RADIANS(4.0)))
            symmetric_add(&spread, weight, offset[0], offset[1]);
    }
    point->covariance.xx += spread.xx / total + SCENE_ERROR * SCENE_ERROR;
    point->covariance.xy += spread.xy / total;
    point->covariance.yy += spread.yy / total + SCENE_ERROR * SCENE_ERROR;
}

static bool find_uprights(const Scene *scene, const Search *search, const Votes *votes,
                          VanishingPoint *point) {
    const Vote *peak = most_upright(votes);
    if (peak->upright < search->min_upright || !vanishing_fit(&scene->segments, peak->axis, point))
        return false;
    allow_for_rivals(votes, peak->upright, point);
    return true;
}

/* Returns the share of the headings that the rig sees at which an edge runs along the horizon. */
static double horizon_share(const Scene *scene, const double down[3]) {
    enum { HEADINGS = 180 };
    const Matrix3 frame = rotation_aligning(down, (double[3]){0, 0, 1});
    bool has_edge[HEADINGS] = {0};
    for (int index = 0; index < scene->segments.count; index++) {
        const Segment *segment = &scene->segments.items[index];
        double middle[3];
        matrix_apply(&frame, segment->middle, middle);
        if (fabs(middle[2]) > RADIANS(0.7) ||
            fabs(vector_dot(segment->normal, down)) < exact_cos(RADIANS(2.0)))
            continue;
        const double heading = exact_atan2(middle[1], middle[0]) + 4 * EXACT_PI;
        const double scale = HEADINGS / (2 * EXACT_PI);
        for (int at = (int)ceil((heading - segment->length / 2) * scale);
             at <= (heading + segment->length / 2) * scale; at++)
            has_edge[at % HEADINGS] = true;
    }
    int seen = 0, edges = 0;
    for (int at = 0; at < HEADINGS; at++) {
        const SinCos heading = exact_sincos_degrees(at * 360.0 / HEADINGS);
        double ray[3], x, y;
        matrix_undo(&frame, (double[3]){heading.cos, heading.sin, 0}, ray);
        seen += weft_view_from_direction(scene->view, ray, &x, &y) && x >= 0 && y >= 0 &&
                x < scene->seen->width && y < scene->seen->height &&
                image_row(scene->seen, 0, (int)y)[(int)x];
        edges += has_edge[at];
    }
    /* A short edge is no horizon, however little the rig sees. */
    return (double)edges / MAX(seen, HEADINGS / 4);
}

static WeftStatus find_horizon(const Scene *scene, const Votes *votes, double down[3],
                               bool *is_found, WeftError *error) {
    Vote peak = *flattest(votes);
    *is_found = false;
    if (peak.flat < MIN_FLAT || -vector_dot(peak.axis, scene->lighting.up) < MIN_SKY)
        return WEFT_OK;
    for (int round = 0; round < 2; round++) {
        const double step = RADIANS(round ? 0.15 : 0.6);
        Votes near;
        TRY(votes_count(&scene->segments, peak.axis, 4 * step, step, &near, error));
        peak = *flattest(&near);
        free(near.items);
    }
    vector_set(down, peak.axis[0], peak.axis[1], peak.axis[2]);
    *is_found = horizon_share(scene, down) >= MIN_HORIZON;
    return WEFT_OK;
}

/* Moves the point towards the horizon's down, as a Kalman filter would, and returns the variance
 * that is left. It is raised if the two disagree by more than their errors allow. */
static double join_horizon(VanishingPoint *point, const double horizon[3]) {
    const double own = HORIZON_ERROR * HORIZON_ERROR;
    const Symmetric prior = point->covariance;
    double offset[3];
    matrix_apply(&point->frame, horizon, offset);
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

/* The second step. */
static WeftStatus place(const Scene *scene, const Search *search, Verticals *verticals,
                        WeftError *error) {
    Votes votes;
    VanishingPoint point;
    TRY(votes_count(&scene->segments, search->centre, search->radius, RADIANS(1.5), &votes, error));
    const bool has_uprights = find_uprights(scene, search, &votes, &point);
    double variance = has_uprights ? symmetric_largest_eigenvalue(point.covariance) : INFINITY;
    bool has_horizon = false;
    WeftStatus status = WEFT_OK;
    /* Where the upright edges are sure, a street's slope could only mislead. */
    if (variance > HORIZON_ERROR * HORIZON_ERROR / 4)
        status = find_horizon(scene, &votes, verticals->down, &has_horizon, error);
    free(votes.items);
    if (has_horizon)
        variance =
            has_uprights ? join_horizon(&point, verticals->down) : HORIZON_ERROR * HORIZON_ERROR;
    if (has_uprights)
        vector_set(verticals->down, point.axis[0], point.axis[1], point.axis[2]);
    verticals->error = DEGREES(sqrt(variance));
    verticals->is_clear = variance <= MAX_ERROR * MAX_ERROR &&
                          vector_angle(verticals->down, scene->guess) <= scene->reach;
    return status;
}

static WeftStatus find(const Scene *scene, Verticals *verticals, WeftError *error) {
    Search search;
    TRY(choose_search(scene, &search, error));
    return search.radius > 0 ? place(scene, &search, verticals, error) : WEFT_OK;
}

WeftStatus verticals_find(const WeftView *view, const WeftImage *picture, const WeftImage *seen,
                          const double guess[3], double reach, Verticals *verticals,
                          WeftError *error) {
    *verticals = (Verticals){0};
    Scene scene = {.view = view,
                   .seen = seen,
                   .guess = {guess[0], guess[1], guess[2]},
                   .reach = RADIANS(MIN(reach, 180))};
    if (!vector_normalize(scene.guess))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the guess of down has no direction");
    TRY(lighting_measure(view, picture, seen, &scene.lighting, error));
    TRY(segments_find(view, picture, seen, &scene.segments, error));
    const WeftStatus status = scene.segments.count ? find(&scene, verticals, error) : WEFT_OK;
    free(scene.segments.items);
    return status;
}
