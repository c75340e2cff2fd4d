/* Travel shifts each point along its epipolar line, one way only, by an amount that is unknown. So
 * a point is taken to be far, near or an outlier, and expectation-maximisation finds how likely
 * each is. Far points fix the rotation both ways, and near ones only across their lines. */
#include "motion/egomotion.h"

#include "base/cholesky.h"
#include "base/rotation.h"
#include "base/util.h"

enum {
    ROUNDS = 6,
    EPIPOLE_DRAWS = 12,
};

/* Where the three unknowns of each kind start. */
enum { TURN = 0, SKEW = 3, EPIPOLE = 6, UNKNOWNS = 9 };

/* All of these are in standard errors. */
#define FIRST_NOISE 3.0
#define LEAST_NOISE 0.3
#define MOST_NOISE 8.0
#define SCORING_NOISE 2.0
#define OUTLIER_DENSITY 3e-4
#define OUTLIER_REACH 6.0
/* A near patch changes its shape, and so strays from its line by this share of its parallax. */
#define DEFORMATION 0.01

/* A point's displacement along and across its epipolar line, in standard errors. */
typedef struct Residual {
    double along, across;
    double certainty; /* less than 1 as parallax deforms the patch; `across` is scaled by it */
    double ray[3];
    double line[2], length; /* the line's whitened direction, and the epipole's length along it */
} Residual;

/* The probabilities that a point is far and that it is near. */
typedef struct Membership {
    double far, near;
} Membership;

static inline Residual residual_of(const Egomotion *motion, const Observations *observations,
                                   int index) {
    double(*whitening)[3] = observations->whitenings[index];
    Residual residual;
    const double *now = observations->pairs[index].now;
    double skewing[3];
    matrix_apply(&motion->to_key, now, residual.ray);
    vector_cross(motion->skew, residual.ray, skewing);
    for (int axis = 0; axis < 3; axis++)
        residual.ray[axis] += (now[1] - observations->middle) * skewing[axis];
    const double x = vector_dot(whitening[0], residual.ray);
    const double y = vector_dot(whitening[1], residual.ray);
    /* The small number gives a direction to the line of a point at the epipole. */
    const double u = vector_dot(whitening[0], motion->epipole) + 1e-6;
    const double v = vector_dot(whitening[1], motion->epipole);
    residual.length = sqrt(u * u + v * v) + 1e-12;
    residual.line[0] = u / residual.length;
    residual.line[1] = v / residual.length;
    residual.along = x * residual.line[0] + y * residual.line[1];
    const double deformation = DEFORMATION * MAX(residual.along, 0);
    residual.certainty = 1 / sqrt(1 + deformation * deformation);
    residual.across = residual.certainty * (y * residual.line[0] - x * residual.line[1]);
    return residual;
}

/* Student's t with three degrees of weight has a density of 0.37 times the square of this, and
 * least squares fit it with this as their weight. */
static double closeness(double error, double noise) {
    return 3 * noise * noise / (3 * noise * noise + error * error);
}

static inline Membership membership_of(const Egomotion *motion, const Residual *residual) {
    const double noise = motion->noise, along = residual->along;
    const double on_line = closeness(residual->across, noise), in_place = closeness(along, noise);
    const double far = motion->far_share * 0.37 * in_place * in_place;
    /* Parallax has a long tail, and noise softens its edge at 0. */
    const double reach = motion->parallax + MAX(along, 0), tail = 0.5 * in_place * in_place;
    const double near = (1 - motion->far_share) * (along > 0 ? 1 - tail : tail) * noise *
                        motion->parallax / (reach * reach);
    const double across = 0.37 * on_line * on_line * residual->certainty;
    const double outlier = OUTLIER_DENSITY * closeness(along, OUTLIER_REACH * noise);
    const double scale = across / (across * (far + near) + outlier);
    return (Membership){scale * far, scale * near};
}

double egomotion_inlier_probability(const Egomotion *motion, const Observations *observations,
                                    int index) {
    const Residual residual = residual_of(motion, observations, index);
    const Membership membership = membership_of(motion, &residual);
    return membership.far + membership.near;
}

static double score_every(const Egomotion *motion, const Observations *observations, int step) {
    double sum = 0;
    for (int index = 0; index < observations->count; index += step) {
        const Residual residual = residual_of(motion, observations, index);
        const double in_place = closeness(residual.along, SCORING_NOISE);
        sum += observations->pairs[index].weight * closeness(residual.across, SCORING_NOISE) *
               (residual.along > 0 ? 0.6 + 0.4 * in_place : in_place);
    }
    return sum;
}

double egomotion_score(const Egomotion *motion, const Observations *observations) {
    return score_every(motion, observations, 1);
}

/* Finds where the paths of two points meet. Returns false if they do not. */
static bool epipole_of_two(const Matrix3 *to_key, const RayPair *a, const RayPair *b,
                           double epipole[3]) {
    double planes[2][3], forwards[3];
    for (int index = 0; index < 2; index++) {
        const RayPair *pair = index ? b : a;
        matrix_apply(to_key, pair->now, planes[index]);
        vector_cross(pair->then, planes[index], planes[index]);
    }
    vector_cross(planes[0], planes[1], epipole);
    vector_cross(planes[0], a->then, forwards);
    if (vector_dot(epipole, forwards) < 0)
        vector_set(epipole, -epipole[0], -epipole[1], -epipole[2]);
    return vector_normalize(epipole);
}

static void choose_epipole(Egomotion *motion, const Observations *observations) {
    const int count = observations->count, step = 1 + count / 128;
    double best = score_every(motion, observations, step);
    for (int draw = 0; draw < EPIPOLE_DRAWS; draw++) {
        Egomotion other = *motion;
        if (!epipole_of_two(
                &motion->to_key, &observations->pairs[consensus_sample(2 * draw, count)],
                &observations->pairs[consensus_sample(2 * draw + 1, count)], other.epipole))
            continue;
        const double score = score_every(&other, observations, step);
        if (score > best) {
            best = score;
            *motion = other;
        }
    }
}

/* The normal equations for the unknowns, and the sums that give the mixture. */
typedef struct Sums {
    double normal[UNKNOWNS][UNKNOWNS], right[UNKNOWNS];
    double far, near, scatter, parallax;
} Sums;

static inline void add_equation(Sums *sums, const double *slopes, int count, double error,
                                double weight) {
    for (int row = 0; row < count; row++) {
        const double weighted = weight * slopes[row];
        sums->right[row] -= weighted * error;
        for (int column = 0; column <= row; column++)
            sums->normal[row][column] += weighted * slopes[column];
    }
}

/* Gives how a displacement along `direction` changes with the turn and with the skew. */
static void turning_slopes(const double ray[3], const double direction[3], double height,
                           double *slopes) {
    vector_cross(ray, direction, slopes + TURN);
    for (int axis = 0; axis < 3; axis++)
        slopes[SKEW + axis] = height * slopes[TURN + axis];
}

static void add_point(Sums *sums, const Egomotion *motion, const Observations *observations,
                      int index) {
    const Residual residual = residual_of(motion, observations, index);
    const Membership membership = membership_of(motion, &residual);
    const double far = observations->pairs[index].weight * membership.far;
    const double near = observations->pairs[index].weight * membership.near;
    double(*whitening)[3] = observations->whitenings[index];
    double along[3], across[3], slopes[UNKNOWNS];
    const double shift = MAX(residual.along, 0);
    const double lever = near / (far + near + 1e-30) * shift / residual.length;
    for (int axis = 0; axis < 3; axis++) {
        along[axis] = residual.line[0] * whitening[0][axis] + residual.line[1] * whitening[1][axis];
        across[axis] = residual.certainty * (residual.line[0] * whitening[1][axis] -
                                             residual.line[1] * whitening[0][axis]);
        slopes[EPIPOLE + axis] = -lever * across[axis];
    }
    const double weight = (far + near) * closeness(residual.across, motion->noise);
    const double height = observations->pairs[index].now[1] - observations->middle;
    turning_slopes(residual.ray, across, height, slopes);
    add_equation(sums, slopes, UNKNOWNS, residual.across, weight);
    turning_slopes(residual.ray, along, height, slopes);
    add_equation(sums, slopes, EPIPOLE, residual.along,
                 (residual.along < 0 ? far + near : far) *
                     closeness(residual.along, motion->noise));
    sums->far += far;
    sums->near += near;
    sums->scatter += weight * 4 / 3 * residual.across * residual.across;
    sums->parallax += near * motion->parallax / (motion->parallax + shift);
}

static void add_priors(Sums *sums, const Egomotion *motion, double likely_skew) {
    const double variance = motion->noise * motion->noise;
    /* The epipole's length is free, and without parallax so is its direction. */
    double damping = (sums->far + sums->near) * variance;
    for (int axis = EPIPOLE; axis < UNKNOWNS; axis++)
        damping += 1e-4 * sums->normal[axis][axis];
    const double stiffness = variance / (likely_skew * likely_skew + 1e-14);
    for (int axis = 0; axis < 3; axis++) {
        sums->normal[EPIPOLE + axis][EPIPOLE + axis] += damping;
        sums->normal[SKEW + axis][SKEW + axis] += stiffness;
        sums->right[SKEW + axis] -= stiffness * motion->skew[axis];
    }
}

/* Returns false if the points settle nothing. */
static bool improve(Egomotion *motion, const Observations *observations, double likely_skew) {
    Sums sums = {0};
    for (int index = 0; index < observations->count; index++)
        add_point(&sums, motion, observations, index);
    const double inliers = sums.far + sums.near;
    if (!(inliers > 1e-6))
        return false;
    add_priors(&sums, motion, likely_skew);
    if (!cholesky_solve(&sums.normal[0][0], UNKNOWNS, sums.right))
        return false;
    const Matrix3 turn = rotation_from_vector(sums.right + TURN);
    motion->to_key = matrix_product(&turn, &motion->to_key);
    for (int axis = 0; axis < 3; axis++) {
        motion->skew[axis] += sums.right[SKEW + axis];
        motion->epipole[axis] += sums.right[EPIPOLE + axis];
    }
    if (!vector_normalize(motion->epipole))
        vector_set(motion->epipole, 0, 0, -1);
    motion->far_share = CLAMP(sums.far / inliers, 0.1, 0.98);
    motion->noise = CLAMP(sqrt(sums.scatter / inliers), LEAST_NOISE, MOST_NOISE);
    motion->parallax *= (sums.near + 1e-9) / (2 * sums.parallax + 1e-9);
    motion->parallax = CLAMP(motion->parallax, 4 * motion->noise, 1000);
    return true;
}

/* Returns the skew that is likely once one has been fitted. With a global shutter it is slight, and
 * would only add to the rotation's noise. */
static double revised_skew(const Egomotion *motion, const Observations *observations) {
    const double length = sqrt(vector_dot(motion->skew, motion->skew));
    const double ratio = length / observations->least_skew;
    return MIN(observations->likely_skew, length * ratio * ratio * ratio);
}

Egomotion egomotion_fit(const Observations *observations, const Matrix3 *start,
                        const double epipole[3]) {
    Egomotion motion = {.to_key = *start,
                        .epipole = {epipole[0], epipole[1], epipole[2]},
                        .far_share = 0.5,
                        .parallax = 8 * FIRST_NOISE,
                        .noise = FIRST_NOISE};
    if (!observations->count)
        return motion;
    choose_epipole(&motion, observations);
    double likely_skew = observations->likely_skew;
    for (int round = 1; round <= ROUNDS && improve(&motion, observations, likely_skew); round++)
        if (round == ROUNDS / 2)
            likely_skew = revised_skew(&motion, observations);
    return motion;
}
