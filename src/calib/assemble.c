#include "calib/assemble.h"

#include <string.h>

#include "calib/bundle.h"
#include "calib/match_graph.h"
#include "calib/pair_fit.h"
#include "calib/picture.h"

enum { LOOP_CLOSURE_TRIALS = 10, FOCAL_STEPS = 7 };

#define FINE_TOLERANCE 0.003
#define FOCAL_STEP 0.06
/* A wrong focal length can leave a gap of up to this in a loop. */
#define MAX_LOOP_GAP RADIANS(100)

/* Returns the rotation of the rig's space that would make the link's second camera agree with the
 * link. It is made orthonormal again, or each merge of two groups would multiply their rounding. */
static Matrix3 correction(const Solution *solution, const Link *link) {
    const Matrix3 wanted =
        matrix_product(&link->rotation, &solution->cameras[link->pictures[0]].rotation);
    const Matrix3 back = matrix_transpose(&solution->cameras[link->pictures[1]].rotation);
    const Matrix3 product = matrix_product(&back, &wanted);
    Matrix3 rotation;
    return rotation_from_axes(product.rows[2], product.rows[1], &rotation) ? rotation : product;
}

static bool joins(const Link *link, const int *groups, int a, int b) {
    const int first = groups[link->pictures[0]], second = groups[link->pictures[1]];
    return (first == a && second == b) || (first == b && second == a);
}

/* Returns the rotation that would make the group `moving` agree with the link. */
static Matrix3 group_correction(const Solution *solution, const Link *link, const int *groups,
                                int moving) {
    const Matrix3 rotation = correction(solution, link);
    return groups[link->pictures[1]] == moving ? rotation : matrix_transpose(&rotation);
}

/* An object that appears twice in the scene can create many false links. Each of them explains only
 * part of its overlap, so links are weighted by the fraction of corners that were found. */
static double vote_weight(const Link *link) {
    const double missed = link->tracked.tried - link->tracked.found;
    return link->strength * square(square(1 - missed / (link->tracked.tried + 4)));
}

/* Returns the link between two groups that has the most support from the other links between them.
 * A repeated window may mislead one link, but seldom several in the same way. */
static Link *consensus_link(const Calibration *calib, const Solution *solution, const int *groups,
                            int fixed, int moving) {
    Link *best = NULL;
    double best_votes = 0;
    for (Link *link = solution->links; link < solution->links + solution->link_count; link++) {
        if (!joins(link, groups, fixed, moving))
            continue;
        const Matrix3 rotation = group_correction(solution, link, groups, moving);
        const int picture = link->pictures[0];
        const double near =
            0.08 * calib->pictures[picture].diameter / solution->cameras[picture].lens.focal;
        double votes = 0;
        for (int i = 0; i < solution->link_count; i++) {
            const Link *voter = &solution->links[i];
            if (!joins(voter, groups, fixed, moving))
                continue;
            const Matrix3 voted = group_correction(solution, voter, groups, moving);
            votes += rotation_difference(&rotation, &voted) < near ? vote_weight(voter) : 0;
        }
        if (!best || votes > best_votes) {
            best = link;
            best_votes = votes;
        }
    }
    return best;
}

/* Joins the groups that the used links make by their strongest links, and turns each as a whole. */
static void build_spanning_tree(const Calibration *calib, Solution *solution, int *groups) {
    match_graph_groups(calib, solution, groups);
    for (int i = 0; i < solution->link_count; i++) {
        const int *ends = solution->links[i].pictures;
        const int fixed = groups[ends[0]], moving = groups[ends[1]];
        if (fixed == moving)
            continue;
        Link *link = consensus_link(calib, solution, groups, fixed, moving);
        link->used = true;
        const Matrix3 rotation = group_correction(solution, link, groups, moving);
        for (int j = 0; j < calib->count; j++)
            if (groups[j] == moving) {
                Camera *camera = &solution->cameras[j];
                camera->rotation = matrix_product(&camera->rotation, &rotation);
                groups[j] = fixed;
            }
    }
}

static void keep_largest_group(const Calibration *calib, Solution *solution, const int *groups) {
    int sizes[MAX_PICTURES] = {0}, largest = groups[0];
    for (int i = 0; i < calib->count; i++)
        if (++sizes[groups[i]] > sizes[largest])
            largest = groups[i];
    for (int i = 0; i < calib->count; i++)
        solution->cameras[i].placed = groups[i] == largest && sizes[largest] > 1;
    for (int i = 0; i < solution->link_count; i++)
        solution->links[i].used &= solution->cameras[solution->links[i].pictures[0]].placed;
}

static bool is_unused(const Solution *solution, const Link *link) {
    return !link->used && solution->cameras[link->pictures[0]].placed &&
           solution->cameras[link->pictures[1]].placed;
}

/* Adds the unused links that already agree roughly with the solution, and adjusts the bundle, until
 * there are no more such links. */
static WeftStatus add_consistent_links(Calibration *calib, Solution *solution) {
    for (bool first = true;; first = false) {
        int added = 0;
        for (Link *link = solution->links; link < solution->links + solution->link_count; link++)
            if (is_unused(solution, link) &&
                link_error(calib, solution, link) < 3 * LOOSE_TOLERANCE) {
                link->used = true;
                added++;
            }
        if (!added && !first)
            return WEFT_OK;
        TRY(bundle_adjust(calib, solution, FREE_BARREL, LOOSE_TOLERANCE / 2));
    }
}

/* A part that hangs by one link can swing far away in an adjustment, since a torn link costs no
 * more than a false one. It is then joined afresh, by the consensus of all its links. */
static WeftStatus mend_torn_links(Calibration *calib, Solution *solution) {
    bool has_torn = false;
    for (Link *link = solution->links; link < solution->links + solution->link_count; link++)
        if (link->used && link_error(calib, solution, link) > WIDE_GAP) {
            link->used = false;
            has_torn = true;
        }
    if (!has_torn)
        return WEFT_OK;
    int groups[MAX_PICTURES] = {0};
    build_spanning_tree(calib, solution, groups);
    keep_largest_group(calib, solution, groups);
    return add_consistent_links(calib, solution);
}

static double worst_error(const Calibration *calib, const Solution *solution) {
    double worst = 0;
    for (int i = 0; i < solution->link_count; i++)
        if (solution->links[i].used)
            worst = MAX(worst, link_error(calib, solution, &solution->links[i]));
    return worst;
}

/* Fits the link's rotation to its own matches again, with the current lenses. */
static void refit_link(const Calibration *calib, const Solution *solution, Link *link) {
    const Camera *cameras = solution->cameras;
    link->rotation =
        pair_fit(&link->matches, &cameras[link->pictures[0]].lens, &cameras[link->pictures[1]].lens,
                 5 * LOOSE_TOLERANCE * calib->pictures[link->pictures[1]].diameter)
            .rotation;
}

/* Scales the focal lengths, and recomputes the cameras' rotations by chaining the used links from
 * the first picture of `closing`. Returns the angle by which that link then fails to close the
 * loop. */
static double chain_rotations(const Calibration *calib, Solution *solution, const Camera *start,
                              double log_scale, Link closing) {
    for (int i = 0; i < calib->count; i++) {
        Lens *lens = &solution->cameras[i].lens;
        lens_set(lens, LOG_FOCAL, start[i].lens.values[LOG_FOCAL] + log_scale);
        lens_set(lens, DISTORTION_B, 0);
    }
    bool is_chained[MAX_PICTURES] = {0};
    is_chained[closing.pictures[0]] = true;
    for (int i = 0; i < solution->link_count; i++) {
        const int *ends = solution->links[i].pictures;
        if (!solution->links[i].used || is_chained[ends[0]] == is_chained[ends[1]])
            continue;
        Link link = solution->links[i];
        refit_link(calib, solution, &link);
        const int known = is_chained[ends[1]];
        const Matrix3 step = known ? matrix_transpose(&link.rotation) : link.rotation;
        solution->cameras[ends[!known]].rotation =
            matrix_product(&step, &solution->cameras[ends[known]].rotation);
        is_chained[ends[!known]] = true;
        i = -1; /* Start again, so that the strongest link to a new picture comes next. */
    }
    refit_link(calib, solution, &closing);
    const Matrix3 gap = correction(solution, &closing);
    return rotation_difference(&gap, &IDENTITY);
}

/* Across a wide gap the matches project behind the camera, where they give bundle adjustment no
 * gradient. So this first searches for the focal length that leaves the smallest gap. */
static void narrow_gap(const Calibration *calib, Solution *solution, const Camera *start,
                       const Link *link) {
    double best = 0, least = INFINITY;
    for (int step = -FOCAL_STEPS; step <= FOCAL_STEPS; step++) {
        const double gap = chain_rotations(calib, solution, start, step * FOCAL_STEP, *link);
        if (gap < least) {
            least = gap;
            best = step * FOCAL_STEP;
        }
    }
    chain_rotations(calib, solution, start, best, *link);
}

/* Adds a link that closes a loop and adjusts the bundle. It undoes both if another link's error
 * then grows too large. */
static WeftStatus try_loop_closure(Calibration *calib, Solution *solution, Link *link) {
    Solution *before = malloc(sizeof *before);
    if (!before)
        return FAIL_MEMORY(calib->error);
    *before = *solution;
    const double allowed = MAX(1.5 * LOOSE_TOLERANCE, worst_error(calib, solution));
    if (link_error(calib, solution, link) > WIDE_GAP)
        narrow_gap(calib, solution, before->cameras, link);
    link->used = true;
    WeftStatus status = bundle_adjust(calib, solution, FREE_FOCAL, 0.5);
    if (status == WEFT_OK)
        status = bundle_adjust(calib, solution, FREE_BARREL, LOOSE_TOLERANCE);
    if (worst_error(calib, solution) > allowed) {
        *solution = *before;
        link->used = false;
    } else if (status == WEFT_OK) {
        status = add_consistent_links(calib, solution);
    }
    free(before);
    return status;
}

/* A picture that joined the tree early was placed by few links. This moves it if the consensus of
 * all its links puts it far away. */
static bool relocate_picture(const Calibration *calib, Solution *solution, int picture) {
    int groups[MAX_PICTURES] = {0};
    groups[picture] = 1;
    Link *consensus = consensus_link(calib, solution, groups, 0, 1);
    if (!consensus || !is_unused(solution, consensus) ||
        link_error(calib, solution, consensus) < WIDE_GAP)
        return false;
    for (Link *link = solution->links; link < solution->links + solution->link_count; link++)
        if (joins(link, groups, 0, 1))
            link->used = link == consensus;
    const Matrix3 rotation = group_correction(solution, consensus, groups, 1);
    Camera *camera = &solution->cameras[picture];
    camera->rotation = matrix_product(&camera->rotation, &rotation);
    return true;
}

WeftStatus assemble(Calibration *calib, Solution *solution) {
    int groups[MAX_PICTURES] = {0};
    build_spanning_tree(calib, solution, groups);
    keep_largest_group(calib, solution, groups);
    if (!solution_placed(calib, solution))
        return WEFT_OK;
    TRY(add_consistent_links(calib, solution));
    TRY(mend_torn_links(calib, solution));
    int trials = 0;
    for (int i = 0; i < solution->link_count && trials < LOOP_CLOSURE_TRIALS; i++) {
        Link *link = &solution->links[i];
        const Matrix3 gap = correction(solution, link);
        if (is_unused(solution, link) && rotation_difference(&gap, &IDENTITY) < MAX_LOOP_GAP) {
            TRY(try_loop_closure(calib, solution, link));
            trials++;
        }
    }
    bool moved = false;
    for (int i = 0; i < 2 * calib->count; i++)
        moved |= relocate_picture(calib, solution, i % calib->count);
    if (moved)
        TRY(add_consistent_links(calib, solution));
    return mend_torn_links(calib, solution);
}

double solution_score(const Calibration *calib, const Solution *solution) {
    double sum = 0;
    for (const Pair *pair = calib->pairs; pair < calib->pairs + calib->pair_count; pair++) {
        const Link link = {.pictures = {pair->pictures[0], pair->pictures[1]}};
        if (!solution->cameras[link.pictures[0]].placed ||
            !solution->cameras[link.pictures[1]].placed)
            continue;
        const double tolerance = FINE_TOLERANCE * calib->pictures[link.pictures[1]].diameter;
        for (int i = 0; i < pair->candidates.count; i++) {
            const double error = match_error(solution, &link, &pair->candidates.items[i], 1);
            sum += 1 / (1 + error / tolerance) / sqrt(pair->candidates.count);
        }
    }
    return sum;
}
