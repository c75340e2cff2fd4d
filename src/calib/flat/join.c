/* Decides which pictures of a flat subject overlap, and places them roughly. */
#include "calib/flat/mosaic.h"
#include "calib/flat/plane_fit.h"
#include "calib/guess.h"
#include "calib/match_graph.h"
#include "calib/pair_fit.h"

enum { KEPT_MATCHES = 32, TESTED_CORNERS = 16 };

/* These are fractions of the diameter: the gap that a chain of similarities may leave in a loop,
 * and the error that a true link may keep once the loop is closed. */
#define LOOP_GAP 0.3
#define MOST_LINK_ERROR 0.05

static void keep_inliers(const Mosaic *mosaic, const Matches *candidates, Link *link) {
    Match *items = calibration_alloc(mosaic->calib, candidates->count, sizeof *items);
    int count = 0;
    for (int i = 0; items && i < candidates->count; i++)
        if (mosaic_match_error(mosaic, link->pictures, &link->rotation, &candidates->items[i]) <
            LOOSE_TOLERANCE)
            items[count++] = candidates->items[i];
    link->matches = (Matches){items, count};
    matches_thin(&link->matches, KEPT_MATCHES);
}

static PlaneFit fit_matches(const Mosaic *mosaic, const Link *link, const Matches *matches) {
    const Camera *cameras = mosaic->solution->cameras;
    return plane_fit(matches, &cameras[link->pictures[0]].lens, &cameras[link->pictures[1]].lens,
                     LOOSE_TOLERANCE * mosaic->calib->pictures[link->pictures[1]].diameter);
}

/* A word or a symbol that comes twice on a map matches too, but the corners round it do not. */
static void link_pair(void *context, int index, int worker) {
    (void)worker;
    const Mosaic *mosaic = context;
    const Pair *pair = &mosaic->calib->pairs[index];
    Link *link = &mosaic->solution->links[index];
    *link = (Link){.pictures = {pair->pictures[0], pair->pictures[1]}};
    if (pair->candidates.count < MIN_MATCHES)
        return;
    const PlaneFit fit = fit_matches(mosaic, link, &pair->candidates);
    if (fit.score < MIN_MATCHES - 1)
        return;
    link->rotation = fit.homography;
    link->tracked = mosaic_track(mosaic, link, (TrackParams){0.02, TESTED_CORNERS}, NULL);
    const double found_fraction = (link->tracked.found + 1.0) / (link->tracked.tried + 3);
    if (found_fraction < 0.3 || found_fraction * fit.score < 2)
        return;
    link->strength = square(square(found_fraction)) * sqrt(fit.score);
    keep_inliers(mosaic, &pair->candidates, link);
}

/* Moves the group of the link's first picture by the similarity that makes the link fit. */
static void move_group(Mosaic *mosaic, const Link *link, const int *groups) {
    const Camera *cameras = mosaic->solution->cameras;
    const int moved = link->pictures[0], fixed = link->pictures[1];
    const Matrix3 similarity = fit_matches(mosaic, link, &link->matches).similarity;
    const Matrix3 base =
        placement_homography(&mosaic->placements[fixed], cameras[fixed].lens.focal);
    const Matrix3 wanted = matrix_product(&base, &similarity);
    const Placement old = mosaic->placements[moved];
    const double angle = exact_atan2(wanted.rows[1][0], wanted.rows[0][0]) - old.values[ANGLE];
    const double growth =
        exact_log(length_2d(wanted.rows[1][0], wanted.rows[0][0]) / cameras[moved].lens.focal) -
        old.values[LOG_SCALE];
    const SinCos turn = exact_sincos(angle);
    const double scale = exact_exp(growth);
    for (int i = 0; i < mosaic->calib->count; i++) {
        if (groups[i] != groups[moved])
            continue;
        double *values = mosaic->placements[i].values;
        const double x = values[AT_X] - old.values[AT_X], y = values[AT_Y] - old.values[AT_Y];
        values[AT_X] = wanted.rows[0][2] + scale * (turn.cos * x - turn.sin * y);
        values[AT_Y] = wanted.rows[1][2] + scale * (turn.sin * x + turn.cos * y);
        values[ANGLE] = remainder(values[ANGLE] + angle, 2 * EXACT_PI);
        values[LOG_SCALE] += growth;
    }
}

static void build_spanning_tree(Mosaic *mosaic) {
    Solution *solution = mosaic->solution;
    int groups[MAX_PICTURES] = {0};
    match_graph_separate(mosaic->calib, groups);
    for (Link *link = solution->links; link < solution->links + solution->link_count; link++) {
        link->used = groups[link->pictures[0]] != groups[link->pictures[1]];
        if (link->used)
            move_group(mosaic, link, groups);
        match_graph_merge(mosaic->calib, groups, link->pictures);
    }
}

/* Pictures keep their groups if they were left out before, as their links are no longer used. */
void mosaic_keep_largest_group(Mosaic *mosaic) {
    Calibration *calib = mosaic->calib;
    Solution *solution = mosaic->solution;
    int groups[MAX_PICTURES] = {0}, sizes[MAX_PICTURES] = {0}, largest = 0;
    match_graph_groups(calib, solution, groups);
    for (int i = 0; i < calib->count; i++)
        sizes[groups[i]]++;
    for (int i = 0; i < calib->count; i++)
        largest = sizes[i] > sizes[largest] ? i : largest;
    for (int i = 0; i < calib->count; i++) {
        Camera *camera = &solution->cameras[i];
        if (camera->placed)
            camera->group = sizes[groups[i]] > 1 ? groups[i] + 1 : 0;
        camera->placed = groups[i] == largest && sizes[largest] > 1;
    }
    for (int i = 0; i < solution->link_count; i++)
        solution->links[i].used &= solution->cameras[solution->links[i].pictures[0]].placed;
}

/* Uses the links that fit within `limit`, and only those. Returns how many that adds or drops. */
static int use_links_within(Mosaic *mosaic, double limit) {
    Solution *solution = mosaic->solution;
    int changes = 0;
    for (Link *link = solution->links; link < solution->links + solution->link_count; link++) {
        const bool fits = solution->cameras[link->pictures[0]].placed &&
                          solution->cameras[link->pictures[1]].placed &&
                          mosaic_link_error(mosaic, link) < limit;
        changes += fits != link->used;
        link->used = fits;
    }
    mosaic_keep_largest_group(mosaic);
    return changes;
}

/* Each loop that closes brings the ends of longer ones together. */
static WeftStatus close_loops(Mosaic *mosaic) {
    enum { MOST_ROUNDS = 12 };
    for (int round = 0; round < MOST_ROUNDS && (use_links_within(mosaic, LOOP_GAP) || !round);
         round++)
        TRY(mosaic_adjust(mosaic, MOST_LINK_ERROR, 1));
    TRY(mosaic_adjust(mosaic, LOOSE_TOLERANCE, 1));
    return use_links_within(mosaic, MAX(MOST_LINK_ERROR, 4 * mosaic->solution->noise))
               ? mosaic_adjust(mosaic, LOOSE_TOLERANCE, 1)
               : WEFT_OK;
}

WeftStatus mosaic_join(Mosaic *mosaic) {
    Calibration *calib = mosaic->calib;
    Solution *solution = mosaic->solution;
    TRY(match_graph_build(calib, solution, link_pair, mosaic));
    for (int i = 0; i < calib->count; i++)
        solution->cameras[i].placed = true;
    build_spanning_tree(mosaic);
    mosaic_keep_largest_group(mosaic);
    return close_loops(mosaic);
}
