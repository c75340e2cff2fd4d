/* The lenses lie one behind the other, so parallax moves a point only across the seam, and only one
 * way. Errors along the seam, and those that would put a point beyond infinity, are therefore the
 * calibration's own. The others may be parallax, and count for less. Bundle adjustment treats all
 * errors alike, so it would tilt a lens to fit the ground or the hand that holds the camera. */
#include "calib/overlap_fit.h"

#include "base/cholesky.h"
#include "base/util.h"

enum { TURN = 0, SCALE = 3, SHIFT = 4, UNKNOWNS = 6 };
enum { ALONG, ACROSS };
enum { ROUNDS = 24 };

/* These are how far a stored calibration may be out, as standard deviations in radians or as a
 * fraction. The scale is the least sure, since lens guards and video modes change it. */
static const double PRIORS[UNKNOWNS] = {RADIANS(0.4), RADIANS(0.4), RADIANS(1),
                                        0.015,        RADIANS(0.2), RADIANS(0.2)};

/* Matches share causes of error, so that many are worth only this many independent ones. */
#define INDEPENDENT_MATCHES 24.0
#define PARALLAX_WEIGHT 0.4
/* The scale of the Cauchy loss falls from the first of these to the noise, which is taken to be at
 * least the others. Tracking itself is biased by a fraction of a pixel at a fisheye's rim. */
#define WIDEST_LOSS RADIANS(3)
#define LEAST_NOISE RADIANS(0.05)
#define LEAST_NOISE_PIXELS 0.75
/* Chance alone seldom lowers the cost, which is a chi-square, by this much. */
#define CLEAR_GAIN 12.0
#define STEP 1e-5

/* An inlier is within the first of these along the seam and beyond infinity. The second is the
 * parallax of a thing about a third of a metre away. */
#define TOLERANCE RADIANS(0.5)
#define MOST_PARALLAX RADIANS(5)

typedef double Errors[MOST_OVERLAP_MATCHES][2];

typedef struct Fit {
    const Matches *matches;
    const Camera *start;
    double unknowns[UNKNOWNS], loss_scales[2];
} Fit;

/* Gives the angles between a match's two rays. Parallax makes the one across the seam positive. */
static void measure(const Camera cameras[2], const Match *match, double error[2]) {
    double rays[2][3], along[3], across[3];
    error[ALONG] = error[ACROSS] = EXACT_PI;
    for (int side = 0; side < 2; side++) {
        if (!lens_unproject(&cameras[side].lens, match->at[side], rays[side]))
            return;
        matrix_undo(&cameras[side].rotation, rays[side], rays[side]);
    }
    vector_cross(cameras[0].rotation.rows[2], rays[0], along);
    if (!vector_normalize(along))
        return;
    vector_cross(rays[0], along, across);
    error[ALONG] = vector_dot(rays[1], along);
    error[ACROSS] = vector_dot(rays[1], across);
}

/* The centres move in opposite directions. Moving them alike would do as much as a turn does. */
static void apply(const Fit *fit, Camera cameras[2]) {
    double shift[3] = {fit->unknowns[SHIFT], fit->unknowns[SHIFT + 1], 0}, own[3];
    matrix_undo(&fit->start[0].rotation, shift, shift);
    for (int side = 0; side < 2; side++) {
        matrix_apply(&fit->start[side].rotation, shift, own);
        cameras[side] = fit->start[side];
        Lens *lens = &cameras[side].lens;
        lens->values[LOG_FOCAL] += fit->unknowns[SCALE];
        for (int axis = 0; axis < 2; axis++)
            lens->values[CENTRE_X + axis] += (side ? -1 : 1) * lens->focal * own[axis];
        lens_update(lens);
    }
    const Matrix3 turn = rotation_from_vector(&fit->unknowns[TURN]);
    cameras[1].rotation = matrix_product(&turn, &fit->start[1].rotation);
}

static void measure_all(const Fit *fit, Errors errors) {
    Camera cameras[2];
    apply(fit, cameras);
    for (int index = 0; index < fit->matches->count; index++)
        measure(cameras, &fit->matches->items[index], errors[index]);
}

static double weight_of(const Fit *fit, int axis, double error) {
    return (axis == ACROSS && error > 0 ? PARALLAX_WEIGHT : 1) /
           (1 + fit->matches->count / INDEPENDENT_MATCHES);
}

static double cost_of(const Fit *fit) {
    Errors errors;
    measure_all(fit, errors);
    double cost = 0;
    for (int which = 0; which < UNKNOWNS; which++)
        cost += square(fit->unknowns[which] / PRIORS[which]);
    for (int index = 0; index < fit->matches->count; index++)
        for (int axis = 0; axis < 2; axis++)
            cost += 2 * weight_of(fit, axis, errors[index][axis]) *
                    exact_log(1 + square(errors[index][axis] / fit->loss_scales[axis]));
    return cost;
}

static double noise_of(const Fit *fit, Errors errors, int axis) {
    const int count = fit->matches->count;
    double sizes[MOST_OVERLAP_MATCHES];
    for (int index = 0; index < count; index++)
        sizes[index] = fabs(errors[index][axis]);
    return fmax(median(sizes, count),
                fmax(LEAST_NOISE, LEAST_NOISE_PIXELS / fit->start[0].lens.focal));
}

/* Takes one Gauss-Newton step of iteratively reweighted least squares. */
static void improve(Fit *fit) {
    Errors errors, moved[UNKNOWNS];
    double normal[UNKNOWNS][UNKNOWNS] = {{0}}, step[UNKNOWNS];
    measure_all(fit, errors);
    for (int axis = 0; axis < 2; axis++)
        fit->loss_scales[axis] = fmax(0.7 * fit->loss_scales[axis], noise_of(fit, errors, axis));
    for (int which = 0; which < UNKNOWNS; which++) {
        Fit beside = *fit;
        beside.unknowns[which] += STEP;
        measure_all(&beside, moved[which]);
        normal[which][which] = 1 / square(PRIORS[which]);
        step[which] = -fit->unknowns[which] * normal[which][which];
    }
    for (int entry = 0; entry < 2 * fit->matches->count; entry++) {
        const int index = entry / 2, axis = entry % 2;
        const double error = errors[index][axis];
        const double weight =
            2 * weight_of(fit, axis, error) / (square(fit->loss_scales[axis]) + square(error));
        double slopes[UNKNOWNS];
        for (int row = 0; row < UNKNOWNS; row++) {
            slopes[row] = (moved[row][index][axis] - error) / STEP;
            step[row] -= weight * slopes[row] * error;
            for (int column = 0; column <= row; column++)
                normal[row][column] += weight * slopes[row] * slopes[column];
        }
    }
    if (!cholesky_solve(&normal[0][0], UNKNOWNS, step))
        return;
    for (int which = 0; which < UNKNOWNS; which++)
        fit->unknowns[which] += step[which];
}

void overlap_fit(const Matches *matches, Camera cameras[2]) {
    const Camera start[2] = {cameras[0], cameras[1]};
    Fit fit = {.matches = matches, .start = start, .loss_scales = {WIDEST_LOSS, WIDEST_LOSS}};
    for (int round = 0; round < ROUNDS; round++)
        improve(&fit);
    const Fit unchanged = {.matches = matches,
                           .start = start,
                           .loss_scales = {fit.loss_scales[0], fit.loss_scales[1]}};
    if (cost_of(&fit) < cost_of(&unchanged) - CLEAR_GAIN)
        apply(&fit, cameras);
}

void overlap_keep_inliers(const Camera cameras[2], Matches *matches) {
    int kept = 0;
    for (int index = 0; index < matches->count; index++) {
        double error[2];
        measure(cameras, &matches->items[index], error);
        if (fabs(error[ALONG]) < TOLERANCE && error[ACROSS] > -TOLERANCE &&
            error[ACROSS] < MOST_PARALLAX)
            matches->items[kept++] = matches->items[index];
    }
    matches->count = kept;
}
