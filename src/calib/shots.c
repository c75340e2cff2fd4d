#include "calib/shots.h"

#include "calib/pair_fit.h"
#include "calib/picture.h"

enum { MOST_MATCHES = 128, LEAST_INLIERS = 4 };

#define TOLERANCE 0.002 /* This is a fraction of the diameter. */
/* A turn of less than this, in pixels of the calibrator's copy, is noise on a tripod. */
#define LEAST_TURN 0.2

WeftStatus shots_list(const Calibration *calib, const Stacks *stacks, const int *shown,
                      Shots *shots) {
    const int parts = calib->count / stacks->count;
    if (stacks->input_count * parts > MAX_PICTURES)
        return FAIL(calib->error, WEFT_ERROR_LIMIT,
                    "%s: too many shots of a dual fisheye; calibration takes up to %d",
                    stacks->inputs[0].info.name, MAX_PICTURES / parts);
    shots->inputs = stacks->inputs;
    shots->count = stacks->input_count * parts;
    for (int index = 0; index < shots->count; index++) {
        const int input = index / parts, stack = stacks->of[input];
        const int picture = stack * parts + index % parts;
        shots->items[index] = (Shot){.input = input,
                                     .picture = picture,
                                     .turn = IDENTITY,
                                     .is_middle = input == stacks->middle[stack],
                                     .parent = -1};
        if (input == shown[stack])
            shots->of_picture[picture] = index;
    }
    return WEFT_OK;
}

/* Gives the pair's matches that lie in the picture, in its pixels, from one side to the other. */
static Matches gather(const Picture *picture, const ShotPair *pair, int from, Match *items) {
    const double stretch = (double)picture->height / picture->input->height;
    Matches matches = {items, 0};
    for (int index = 0; index < MIN(pair->matches.count, MOST_MATCHES); index++) {
        Match match = {0};
        for (int side = 0; side < 2; side++) {
            const double *at = pair->matches.items[index].at[side ^ from];
            match.at[side][0] = at[0];
            match.at[side][1] = (at[1] + 0.5) * stretch - 0.5;
        }
        if (picture_margin(picture, match.at[0]) > 0 && picture_margin(picture, match.at[1]) > 0)
            items[matches.count++] = match;
    }
    return matches;
}

static void choose_points(const Picture *picture, const Lens *lens, const Matrix3 *turn,
                          Matches *matches, Shot *shot) {
    const Camera first = {.rotation = IDENTITY, .lens = *lens};
    const Camera second = {.rotation = *turn, .lens = *lens};
    double errors[MOST_MATCHES];
    int count = 0;
    for (int index = 0; index < matches->count; index++) {
        const Match match = matches->items[index];
        double expected[2];
        if (camera_transfer(&first, &second, match.at[0], expected) &&
            (errors[count] = distance_2d(expected, match.at[1])) < TOLERANCE * picture->diameter)
            matches->items[count++] = match;
    }
    shot->point_count = MIN(count, SHOT_POINTS);
    for (int index = 0; index < shot->point_count; index++) {
        shot->points[index] = matches->items[index * count / shot->point_count];
        shot->errors += errors[index * count / shot->point_count];
    }
}

/* Without enough matches, a shot gets the pose of its parent. */
static void align(const Picture *picture, const Lens *lens, const ShotPair *pair, int from,
                  const Shot *parent, Shot *shot) {
    Match items[MOST_MATCHES];
    Matches matches = gather(picture, pair, from, items);
    PairFit fit = pair_fit(&matches, lens, lens, TOLERANCE * picture->diameter);
    shot->turn = parent->turn;
    if (fit.score < LEAST_INLIERS)
        return;
    if (rotation_difference(&fit.rotation, &IDENTITY) * lens->focal <
        LEAST_TURN * picture->input->frames[0].factor)
        fit.rotation = IDENTITY;
    shot->turn = matrix_product(&fit.rotation, &parent->turn);
    choose_points(picture, lens, &fit.rotation, &matches, shot);
}

static bool is_aligned(const Shots *shots, int index) {
    const Shot *shot = &shots->items[index];
    return shot->parent >= 0 || shots->of_picture[shot->picture] == index;
}

/* Each round goes at least one step further through each stack's tree. */
void shots_find_turns(const Calibration *calib, const Solution *solution, const Stacks *stacks,
                      Shots *shots) {
    const int parts = calib->count / stacks->count;
    for (int round = 0; round < stacks->pair_count; round++)
        for (int index = 0; index < parts * stacks->pair_count; index++) {
            const ShotPair *pair = &stacks->pairs[index / parts];
            const int ends[2] = {pair->inputs[0] * parts + index % parts,
                                 pair->inputs[1] * parts + index % parts};
            const int from = is_aligned(shots, ends[1]);
            Shot *shot = &shots->items[ends[!from]];
            const Camera *camera = &solution->cameras[shot->picture];
            if (is_aligned(shots, ends[0]) == from || !camera->placed)
                continue;
            shot->parent = ends[from];
            align(&calib->pictures[shot->picture], &camera->lens, pair, from,
                  &shots->items[ends[from]], shot);
        }
}

double shots_score_lens(const Picture *picture, const Lens *lens, const Stacks *stacks) {
    double score = 0;
    for (int index = 0; index < stacks->pair_count; index++) {
        Match items[MOST_MATCHES];
        const Matches matches = gather(picture, &stacks->pairs[index], 0, items);
        score += pair_fit(&matches, lens, lens, TOLERANCE * picture->diameter).score;
    }
    return score;
}
