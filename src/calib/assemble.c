#include "calib/assemble.h"

#include <string.h>

#include "calib/bundle.h"
#include "calib/pair_fit.h"
#include "calib/picture.h"

enum { RING_TRIALS = 10, FOCAL_STEPS = 7 };

#define FINE_TOLERANCE 0.003
#define FOCAL_STEP 0.06
#define WIDE_GAP 0.2            /* of the span */
#define WIDEST_GAP RADIANS(100) /* that a wrong focal length can leave in a ring */

/* The turn of the rig's space that would make the link's second camera obey the link. */
static Matrix3 correction(const Solution *solution, const Link *link) {
    const Matrix3 wanted =
        matrix_product(&link->rotation, &solution->cameras[link->pictures[0]].rotation);
    const Matrix3 back = matrix_transpose(&solution->cameras[link->pictures[1]].rotation);
    return matrix_product(&back, &wanted);
}

static bool joins(const Link *link, const int *groups, int a, int b) {
    const int first = groups[link->pictures[0]], second = groups[link->pictures[1]];
    return (first == a && second == b) || (first == b && second == a);
}

/* The turn that the link asks of the group `moving`. */
static Matrix3 demand(const Solution *solution, const Link *link, const int *groups, int moving) {
    const Matrix3 turn = correction(solution, link);
    return groups[link->pictures[1]] == moving ? turn : matrix_transpose(&turn);
}

/* A copy of some of the scene can make many links, but each explains only part of its overlap. */
static double vote(const Link *link) {
    const double missed = link->agreement.tried - link->agreement.found;
    return link->strength * square(square(1 - missed / (link->agreement.tried + 4)));
}

/* Of the links between two groups, the one that the others back most: a repeated window may
 * mislead one link, but seldom several alike. */
static Link *elect(const Job *job, const Solution *solution, const int *groups, int fixed,
                   int moving) {
    Link *best = NULL;
    double best_votes = 0;
    for (Link *link = solution->links; link < solution->links + solution->link_count; link++) {
        if (!joins(link, groups, fixed, moving))
            continue;
        const Matrix3 turn = demand(solution, link, groups, moving);
        const int picture = link->pictures[0];
        const double near =
            0.08 * job->pictures[picture].span / solution->cameras[picture].lens.focal;
        double votes = 0;
        for (int i = 0; i < solution->link_count; i++) {
            const Link *voter = &solution->links[i];
            if (!joins(voter, groups, fixed, moving))
                continue;
            const Matrix3 wish = demand(solution, voter, groups, moving);
            votes += rotation_difference(&turn, &wish) < near ? vote(voter) : 0;
        }
        if (!best || votes > best_votes) {
            best = link;
            best_votes = votes;
        }
    }
    return best;
}

static void grow_tree(const Job *job, Solution *solution, int *groups) {
    for (int i = 0; i < job->count; i++)
        groups[i] = i;
    for (int i = 0; i < solution->link_count; i++) {
        const int *ends = solution->links[i].pictures;
        const int fixed = groups[ends[0]], moving = groups[ends[1]];
        if (fixed == moving)
            continue;
        Link *link = elect(job, solution, groups, fixed, moving);
        link->used = true;
        const Matrix3 turn = demand(solution, link, groups, moving);
        for (int j = 0; j < job->count; j++)
            if (groups[j] == moving) {
                Camera *camera = &solution->cameras[j];
                camera->rotation = matrix_product(&camera->rotation, &turn);
                groups[j] = fixed;
            }
    }
}

static void keep_largest_group(const Job *job, Solution *solution, const int *groups) {
    int sizes[MAX_PICTURES] = {0}, largest = groups[0];
    for (int i = 0; i < job->count; i++)
        if (++sizes[groups[i]] > sizes[largest])
            largest = groups[i];
    for (int i = 0; i < job->count; i++)
        solution->cameras[i].placed = groups[i] == largest && sizes[largest] > 1;
    for (int i = 0; i < solution->link_count; i++)
        solution->links[i].used &= solution->cameras[solution->links[i].pictures[0]].placed;
}

static bool is_spare(const Solution *solution, const Link *link) {
    return !link->used && solution->cameras[link->pictures[0]].placed &&
           solution->cameras[link->pictures[1]].placed;
}

/* Takes in the links that the solution nearly obeys already, until there are no more. */
static WeftStatus absorb_links(Job *job, Solution *solution) {
    for (bool first = true;; first = false) {
        int added = 0;
        for (Link *link = solution->links; link < solution->links + solution->link_count; link++)
            if (is_spare(solution, link) && link_error(job, solution, link) < 3 * LOOSE_TOLERANCE) {
                link->used = true;
                added++;
            }
        if (!added && !first)
            return WEFT_OK;
        TRY(bundle_adjust(job, solution, FREE_BARREL, LOOSE_TOLERANCE / 2));
    }
}

static double worst_error(const Job *job, const Solution *solution) {
    double worst = 0;
    for (int i = 0; i < solution->link_count; i++)
        if (solution->links[i].used)
            worst = MAX(worst, link_error(job, solution, &solution->links[i]));
    return worst;
}

/* What the link's matches alone say, through the lenses as they now are. */
static void refit_link(const Job *job, const Solution *solution, Link *link) {
    const Camera *cameras = solution->cameras;
    link->rotation =
        pair_fit(&link->matches, &cameras[link->pictures[0]].lens, &cameras[link->pictures[1]].lens,
                 5 * LOOSE_TOLERANCE * job->pictures[link->pictures[1]].span)
            .rotation;
}

/* Scales the focal lengths, and lays the cameras out anew along the used links, from the first end
 * of `closing`. Returns the gap that is left there. */
static double lay_out(const Job *job, Solution *solution, const Camera *start, double log_scale,
                      Link closing) {
    for (int i = 0; i < job->count; i++) {
        Lens *lens = &solution->cameras[i].lens;
        lens_set(lens, LOG_FOCAL, start[i].lens.values[LOG_FOCAL] + log_scale);
        lens_set(lens, DISTORTION_B, 0);
    }
    bool laid[MAX_PICTURES] = {0};
    laid[closing.pictures[0]] = true;
    for (int i = 0; i < solution->link_count; i++) {
        Link link = solution->links[i];
        const int *ends = link.pictures;
        if (!link.used || laid[ends[0]] == laid[ends[1]])
            continue;
        refit_link(job, solution, &link);
        const int known = laid[ends[1]];
        const Matrix3 step = known ? matrix_transpose(&link.rotation) : link.rotation;
        solution->cameras[ends[!known]].rotation =
            matrix_product(&step, &solution->cameras[ends[known]].rotation);
        laid[ends[!known]] = true;
        i = -1; /* the strongest link that now reaches out is next */
    }
    refit_link(job, solution, &closing);
    const Matrix3 gap = correction(solution, &closing);
    return rotation_difference(&gap, &IDENTITY);
}

/* Across a wide gap the matches fall behind the camera, where they pull on nothing. So first find
 * the focal length that leaves the least gap. */
static void narrow_gap(const Job *job, Solution *solution, const Camera *start, const Link *link) {
    double best = 0, least = INFINITY;
    for (int step = -FOCAL_STEPS; step <= FOCAL_STEPS; step++) {
        const double gap = lay_out(job, solution, start, step * FOCAL_STEP, *link);
        if (gap < least) {
            least = gap;
            best = step * FOCAL_STEP;
        }
    }
    lay_out(job, solution, start, best, *link);
}

/* Pulls a gap shut, and lets go again if that tears another link. */
static WeftStatus try_ring(Job *job, Solution *solution, Link *link) {
    Solution *before = malloc(sizeof *before);
    if (!before)
        return FAIL_MEMORY(job->error);
    *before = *solution;
    const double allowed = MAX(1.5 * LOOSE_TOLERANCE, worst_error(job, solution));
    if (link_error(job, solution, link) > WIDE_GAP)
        narrow_gap(job, solution, before->cameras, link);
    link->used = true;
    WeftStatus status = bundle_adjust(job, solution, FREE_FOCAL, 0.5);
    if (status == WEFT_OK)
        status = bundle_adjust(job, solution, FREE_BARREL, LOOSE_TOLERANCE);
    if (worst_error(job, solution) > allowed) {
        *solution = *before;
        link->used = false;
    } else if (status == WEFT_OK) {
        status = absorb_links(job, solution);
    }
    free(before);
    return status;
}

/* A picture that joined early had few links to judge by. Moves it if all of them say otherwise. */
static bool reconsider(const Job *job, Solution *solution, int picture) {
    int groups[MAX_PICTURES] = {0};
    groups[picture] = 1;
    Link *elected = elect(job, solution, groups, 0, 1);
    if (!elected || !is_spare(solution, elected) || link_error(job, solution, elected) < WIDE_GAP)
        return false;
    for (Link *link = solution->links; link < solution->links + solution->link_count; link++)
        if (joins(link, groups, 0, 1))
            link->used = link == elected;
    const Matrix3 turn = demand(solution, elected, groups, 1);
    Camera *camera = &solution->cameras[picture];
    camera->rotation = matrix_product(&camera->rotation, &turn);
    return true;
}

WeftStatus assemble(Job *job, Solution *solution) {
    int groups[MAX_PICTURES] = {0};
    grow_tree(job, solution, groups);
    keep_largest_group(job, solution, groups);
    if (!solution_placed(job, solution))
        return WEFT_OK;
    TRY(absorb_links(job, solution));
    int trials = 0;
    for (int i = 0; i < solution->link_count && trials < RING_TRIALS; i++) {
        Link *link = &solution->links[i];
        const Matrix3 gap = correction(solution, link);
        if (is_spare(solution, link) && rotation_difference(&gap, &IDENTITY) < WIDEST_GAP) {
            TRY(try_ring(job, solution, link));
            trials++;
        }
    }
    bool moved = false;
    for (int i = 0; i < 2 * job->count; i++)
        moved |= reconsider(job, solution, i % job->count);
    return moved ? absorb_links(job, solution) : WEFT_OK;
}

double solution_score(const Job *job, const Solution *solution) {
    double sum = 0;
    for (const Pair *pair = job->pairs; pair < job->pairs + job->pair_count; pair++) {
        const Link link = {.pictures = {pair->pictures[0], pair->pictures[1]}};
        if (!solution->cameras[link.pictures[0]].placed ||
            !solution->cameras[link.pictures[1]].placed)
            continue;
        const double tolerance = FINE_TOLERANCE * job->pictures[link.pictures[1]].span;
        for (int i = 0; i < pair->candidates.count; i++) {
            const double error = match_error(solution, &link, &pair->candidates.items[i], 1);
            sum += 1 / (1 + error / tolerance) / sqrt(pair->candidates.count);
        }
    }
    return sum;
}
