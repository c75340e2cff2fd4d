/* If hardly any points are still in the picture, the world is what most of the others agree on.
 * Otherwise either the rig stands still among passers-by, or the still points are its vehicle. It
 * is taken to stand still, unless the moving points agree, fill whole regions and lie in many
 * directions, as passers-by do not. */
#include "motion/world.h"

#include <string.h>

#include "base/rotation.h"
#include "base/util.h"

/* The world round a vehicle has at least these shares of the points: the first for MIN_HINTS frames
 * in a row, or the second in one, or the third if it turns with no parallax. */
#define HINT_SHARE 0.045
#define PROOF_SHARE 0.25
#define TURNING_SHARE 0.08
/* It also has these shares of the moving points, and of the variance of all points' directions. A
 * crowd would fit too if its noise could be more than MOST_NOISE. */
#define AGREEING_SHARE 0.7
#define SPREAD_SHARE 0.55
#define MOST_NOISE 2
/* The variance of the directions in a view of about 150 by 90 degrees. */
#define NARROW 0.55
enum { MIN_HINTS = 6 };
/* With less of the weight than this, the still points need no explaining. */
#define STILL_SHARE 0.15
/* If moving points hide this share of a vehicle's, no vehicle is believed in for PAUSE frames, or
 * for a tenth of that once they have gone. */
#define HIDING_SHARE 0.04
enum { MIN_HIDING = 5, PAUSE = 300 };
/* A shutter is expected to roll down the view in this share of a frame, and noise can feign a skew
 * of this many pixels from top to bottom. */
#define READOUT 0.5
#define LEAST_SKEW 0.8

/* What the fits of one frame share. */
typedef struct Frame {
    World *world;
    Points *points;
    const Egomotion *before;
    double key_speed;
} Frame;

bool world_alloc(World *world, const Points *points) {
    const size_t cells = (size_t)points->columns * (size_t)points->rows;
    Observations *observations = &world->observations;
    observations->pairs = calloc(cells, sizeof *observations->pairs);
    observations->whitenings = calloc(cells, sizeof *observations->whitenings);
    world->observed = calloc(cells, sizeof(Point *));
    return observations->pairs && observations->whitenings && world->observed;
}

void world_free(World *world) {
    free(world->observations.pairs);
    free(world->observations.whitenings);
    free(world->observed);
}

static double weight_of(const Points *points, const Point *point) {
    const double weight = points->cells[point->cell].weight;
    return point->trust * (point->is_still ? weight : MAX(weight, 0.1));
}

/* Lists the points that were found, or only those of them that have moved. */
static void observe(World *world, Points *points, bool only_moved) {
    Observations *observations = &world->observations;
    observations->count = 0;
    for (Point *point = points->list; point < points->list + points->count; point++) {
        if (!point->is_found || (only_moved && point->is_still))
            continue;
        RayPair *pair = &observations->pairs[observations->count];
        memcpy(pair->then, point->patch.ray, sizeof pair->then);
        memcpy(pair->now, point->seen.ray, sizeof pair->now);
        pair->weight = weight_of(points, point);
        memcpy(observations->whitenings[observations->count], point->whitening,
               sizeof point->whitening);
        world->observed[observations->count++] = point;
    }
}

/* Returns the rotation that best takes the observed points to where they were expected. Parallax
 * that goes on as in the frame before does not mislead it. */
static Matrix3 expected_rotation(World *world, double tolerance, const Matrix3 *guess) {
    RayPair *pairs = world->observations.pairs;
    const int count = world->observations.count;
    for (int index = 0; index < count; index++)
        point_expected(world->observed[index], pairs[index].then);
    const Matrix3 rotation = consensus_rotation(pairs, count, tolerance, guess);
    for (int index = 0; index < count; index++)
        memcpy(pairs[index].then, world->observed[index]->patch.ray, sizeof pairs[index].then);
    return rotation;
}

/* Refines a rotation, with the skew that a rolling shutter is likely to add at such a speed. */
static Egomotion fit_from(const Frame *frame, const Matrix3 *start) {
    const Grid *grid = &frame->points->grid;
    Observations *observations = &frame->world->observations;
    const double speed = rotation_difference(&frame->before->to_key, start) + frame->key_speed;
    observations->likely_skew = READOUT * speed / (grid->height * grid->pixel);
    observations->least_skew = LEAST_SKEW / grid->height;
    return egomotion_fit(observations, start, frame->before->epipole);
}

/* Starts from the expected rotation, and also from the one that most points fit without parallax,
 * so that an error does not outlast its cause. */
static Egomotion fit_observed(const Frame *frame) {
    const Observations *observations = &frame->world->observations;
    const double pixel = frame->points->grid.pixel;
    const Matrix3 expected = expected_rotation(frame->world, 0.5 * pixel, &frame->before->to_key);
    const Egomotion motion = fit_from(frame, &expected);
    const Matrix3 rigid =
        consensus_rotation(observations->pairs, observations->count, 0.3 * pixel, &motion.to_key);
    if (rotation_difference(&rigid, &motion.to_key) < 0.5 * pixel)
        return motion;
    const Egomotion other = fit_from(frame, &rigid);
    return egomotion_score(&other, observations) > 1.1 * egomotion_score(&motion, observations)
               ? other
               : motion;
}

/* The sums that say how widely some rays are spread. */
typedef struct Spread {
    double sum[3];
    int count;
} Spread;

static void spread_add(Spread *spread, const double ray[3]) {
    for (int axis = 0; axis < 3; axis++)
        spread->sum[axis] += ray[axis];
    spread->count++;
}

static double spread_variance(const Spread *spread) {
    return 1 - vector_dot(spread->sum, spread->sum) / MAX(spread->count * spread->count, 1);
}

/* What a frame's points show before any fit. */
typedef struct Census {
    Spread found;
    int moved, fixed;
    double weight, still_weight;
} Census;

static Census take_census(Points *points) {
    Census census = {0};
    for (int index = 0; index < points->columns * points->rows; index++) {
        points->cells[index].balance = 0;
        points->cells[index].is_hidden = false;
    }
    for (const Point *point = points->list; point < points->list + points->count; point++) {
        /* A still point counts even when hidden, as only passers-by can hide it. */
        points->cells[point->cell].balance += point->is_still ? -1 : point->is_found;
        census.fixed += point->is_fixed;
        points->cells[point->home].is_hidden = point->is_fixed && !point->is_found;
        if (!point->is_found)
            continue;
        spread_add(&census.found, point->seen.ray);
        census.moved += !point->is_still;
        census.weight += weight_of(points, point);
        census.still_weight += point->is_still ? weight_of(points, point) : 0;
    }
    return census;
}

/* Returns whether clearly more of the points in and around a cell have moved than are still. */
static bool is_amid_motion(const Points *points, int cell) {
    const int column = cell % points->columns, row = cell / points->columns;
    int balance = 0;
    for (int y = MAX(row - 1, 0); y <= MIN(row + 1, points->rows - 1); y++)
        for (int x = MAX(column - 1, 0); x <= MIN(column + 1, points->columns - 1); x++)
            balance += points->cells[y * points->columns + x].balance;
    return balance > 1;
}

/* Returns whether a moving point was dragged from the vehicle, or has come to cover it. */
static bool hides_vehicle(const Points *points, const Point *point) {
    if (point->is_fixed)
        return grid_distance(&points->grid, point->seen.ray, point->patch.ray) > 2;
    return point->cell != point->home && points->cells[point->cell].is_hidden;
}

/* The observed points that fit a motion: all of them, those that have moved, and those of these
 * whose neighbours have too. */
typedef struct Inliers {
    int count, moved;
    Spread regions;
    bool has_epipole; /* One of them is within 25 degrees of the line of travel. */
    int hiding;       /* those that hide the vehicle */
} Inliers;

static Inliers mark_inliers(World *world, const Points *points, const Egomotion *motion) {
    Inliers inliers = {0};
    for (int index = 0; index < world->observations.count; index++) {
        Point *point = world->observed[index];
        point->is_inlier = egomotion_inlier_probability(motion, &world->observations, index) > 0.5;
        inliers.count += point->is_inlier;
        if (!point->is_inlier || point->is_still)
            continue;
        inliers.moved++;
        inliers.has_epipole |= fabs(vector_dot(point->patch.ray, motion->epipole)) > 0.9;
        inliers.hiding += hides_vehicle(points, point);
        if (is_amid_motion(points, point->cell))
            spread_add(&inliers.regions, point->seen.ray);
    }
    return inliers;
}

typedef enum Evidence { EVIDENCE_NONE, EVIDENCE_HINT, EVIDENCE_PROOF } Evidence;

/* Judges whether the observed points, which have all moved, are the world round a vehicle. */
static Evidence weigh_evidence(const Frame *frame, const Census *census, Egomotion motion) {
    const bool is_turning =
        motion.far_share > 0.75 && motion.noise < MOST_NOISE &&
        rotation_difference(&IDENTITY, &motion.to_key) > frame->points->grid.pixel / 2;
    motion.noise = MIN(motion.noise, MOST_NOISE);
    const Inliers inliers = mark_inliers(frame->world, frame->points, &motion);
    const double share = (double)inliers.regions.count / census->found.count;
    const double variance = spread_variance(&census->found);
    if (inliers.regions.count < MIN_POINTS || inliers.moved < AGREEING_SHARE * census->moved ||
        spread_variance(&inliers.regions) < SPREAD_SHARE * variance)
        return EVIDENCE_NONE;
    /* A few people can span a narrow view, and crossing it they look like sideways travel. */
    if (variance < NARROW)
        return share >= PROOF_SHARE && (is_turning || inliers.has_epipole) ? EVIDENCE_PROOF
                                                                           : EVIDENCE_NONE;
    if (share >= (is_turning ? TURNING_SHARE : PROOF_SHARE))
        return EVIDENCE_PROOF;
    return share >= HINT_SHARE ? EVIDENCE_HINT : EVIDENCE_NONE;
}

/* Returns whether the still points are a vehicle, and if so fits the motion to the others. */
static bool fit_round_vehicle(const Frame *frame, const Census *census, WorldFit *fit) {
    World *world = frame->world;
    Evidence evidence = EVIDENCE_NONE;
    if (census->moved >= MAX(MIN_POINTS, HINT_SHARE * census->found.count)) {
        observe(world, frame->points, true);
        fit->motion = fit_observed(frame);
        evidence = weigh_evidence(frame, census, fit->motion);
    }
    world->hints = evidence == EVIDENCE_NONE ? 0 : MIN(world->hints + 1, MIN_HINTS + 1);
    if (world->pause) {
        world->pause = MAX(world->pause - (world->hints ? 1 : 10), 0);
        return false;
    }
    if (evidence != EVIDENCE_PROOF && world->hints < MIN_HINTS)
        return false;
    fit->is_revised = world->hints > 1 && world->hints <= MIN_HINTS;
    world->hints = MIN_HINTS;
    return true;
}

/* Leaves all the points that were found observed. */
static WorldFit fit_motion(const Frame *frame, const Census *census) {
    WorldFit fit = {0};
    const bool is_much_still = census->still_weight >= STILL_SHARE * census->weight;
    const bool is_vehicle = is_much_still && fit_round_vehicle(frame, census, &fit);
    observe(frame->world, frame->points, false);
    if (!is_much_still)
        fit.motion = fit_observed(frame);
    else if (!is_vehicle)
        fit.motion = fit_from(frame, &IDENTITY);
    /* After so small a turn, the far world is among the still points. */
    else if (rotation_difference(&IDENTITY, &fit.motion.to_key) < 0.2 * frame->points->grid.pixel)
        fit.motion = fit_from(frame, &fit.motion.to_key);
    return fit;
}

/* Returns the mean y of the key frame's points, but for the vehicle's. */
static double middle_of(const Points *points) {
    double sum = 0, weight = 1e-9;
    for (const Point *point = points->list; point < points->list + points->count; point++) {
        sum += points->cells[point->home].weight * point->patch.ray[1];
        weight += points->cells[point->home].weight;
    }
    return sum / weight;
}

WorldFit world_fit(World *world, Points *points, const Egomotion *before, double key_speed) {
    const Frame frame = {world, points, before, key_speed};
    const Census census = take_census(points);
    world->observations.middle = middle_of(points);
    WorldFit fit = fit_motion(&frame, &census);
    Inliers inliers = mark_inliers(world, points, &fit.motion);
    if (inliers.hiding >= MAX(MIN_HIDING, HIDING_SHARE * census.fixed) &&
        2 * (census.found.count - census.moved) > inliers.moved) {
        /* The world cannot pass in front of the vehicle, so that was a mistake. */
        points_trust_still(points);
        observe(world, points, false);
        world->pause = PAUSE;
        fit = (WorldFit){.motion = fit_from(&frame, &IDENTITY), .is_revised = true};
        inliers = mark_inliers(world, points, &fit.motion);
    }
    if (inliers.moved < MIN_POINTS)
        points_forget(points, 0.01);
    fit.inliers = inliers.count;
    return fit;
}
