#include "motion/gyro_fit.h"

#include "base/cholesky.h"
#include "base/error.h"
#include "base/rotation.h"
#include "base/util.h"
#include "motion/gyro_search.h"

enum { AXES = 0, BIAS = 3, OFFSET = 6, SKEW = 7, UNKNOWNS = 8 };
enum { ROUNDS = 12, FEWEST_TURNS = 8, BLOCK_TURNS = 15 };

/* How far each unknown is expected to lie from its first guess, where the pictures do not tell. */
#define AXES_SPREAD RADIANS(3)
#define BIAS_SPREAD RADIANS(1)
#define OFFSET_SPREAD 0.02
#define SKEW_SPREAD 1e-4
/* The clock's rate is found only from turns that lie this many seconds apart. */
#define SKEW_SPAN 20
/* No gyro is out by more than this many radians a second, so more would hide a misfit. */
#define MOST_BIAS RADIANS(4)
/* A turn of less than this from frame to frame is lost in the noise of real pictures. */
#define LEAST_TURN RADIANS(0.05)

/* The gyro's turns, and what is left of the pictures' after them. */
typedef struct Comparison {
    const FrameTurn *turns;
    int count;
    double logged[MOST_FRAME_TURNS][3], residuals[MOST_FRAME_TURNS][3];
    double
        weights[MOST_FRAME_TURNS]; /* Outliers, and turns outside the log, have little or none. */
    double variance;               /* of a residual along each axis, by their mean size */
    int covered;
} Comparison;

static double length(const double vector[3]) {
    return sqrt(vector_dot(vector, vector));
}

static void logged_turn(const Gyro *gyro, const FrameTurn *turn, double delay, double vector[3]) {
    const Matrix3 logged = gyro_turn(gyro, turn->from + delay, turn->to + delay);
    rotation_to_vector(&logged, vector);
}

/* Returns the mean of sorted sizes, without the largest eighth. A median would miss a misfit that
 * only one excerpt has the motion to show. */
static double trimmed_mean(const double *sizes, int count) {
    const int kept = count - count / 8;
    double sum = 0;
    for (int index = 0; index < kept; index++)
        sum += sizes[index] / kept;
    return sum;
}

static void compare(const Gyro *gyro, Comparison *with) {
    double sizes[MOST_FRAME_TURNS] = {0};
    with->covered = 0;
    for (int index = 0; index < with->count; index++) {
        const FrameTurn *turn = &with->turns[index];
        logged_turn(gyro, turn, 0, with->logged[index]);
        for (int axis = 0; axis < 3; axis++)
            with->residuals[index][axis] = turn->turn[axis] - with->logged[index][axis];
        with->weights[index] = gyro_covers(gyro, turn->from, turn->to);
        if (with->weights[index])
            insert_sorted(sizes, with->covered++, length(with->residuals[index]));
    }
    const double size = fmax(trimmed_mean(sizes, with->covered), 1e-6);
    with->variance = size * size / 3;
    for (int index = 0; index < with->count; index++) {
        const double excess = length(with->residuals[index]) / (4 * size);
        with->weights[index] /= 1 + excess * excess * excess * excess;
    }
}

/* Gives how a logged turn changes with each unknown. */
static void find_slopes(const Gyro *gyro, const FrameTurn *turn, const double logged[3],
                        double slopes[UNKNOWNS][3]) {
    const double delay = 0.002;
    double early[3], late[3];
    logged_turn(gyro, turn, -delay, early);
    logged_turn(gyro, turn, delay, late);
    for (int axis = 0; axis < 3; axis++) {
        vector_cross(IDENTITY.rows[axis], logged, slopes[AXES + axis]);
        vector_set(slopes[BIAS + axis], 0, 0, 0);
        slopes[BIAS + axis][axis] = turn->from - turn->to;
        slopes[OFFSET][axis] = (late[axis] - early[axis]) / (2 * delay);
        slopes[SKEW][axis] = slopes[OFFSET][axis] * turn->from;
    }
}

/* One Gauss-Newton step. `moved` is how far each unknown is from its first guess, in units of its
 * spread, and an unknown whose spread is 0 stays. */
static void improve(Gyro *gyro, const Comparison *with, const double spreads[UNKNOWNS],
                    double moved[UNKNOWNS]) {
    double matrix[UNKNOWNS][UNKNOWNS] = {0}, step[UNKNOWNS];
    for (int row = 0; row < UNKNOWNS; row++) {
        matrix[row][row] = 1;
        step[row] = -moved[row];
    }
    for (int index = 0; index < with->count; index++) {
        double slopes[UNKNOWNS][3];
        find_slopes(gyro, &with->turns[index], with->logged[index], slopes);
        for (int row = 0; row < UNKNOWNS; row++) {
            const double weight = with->weights[index] / with->variance * spreads[row];
            step[row] += weight * vector_dot(slopes[row], with->residuals[index]);
            for (int column = 0; column <= row; column++)
                matrix[row][column] +=
                    weight * spreads[column] * vector_dot(slopes[row], slopes[column]);
        }
    }
    if (!cholesky_solve(matrix[0], UNKNOWNS, step))
        return;
    for (int row = 0; row < UNKNOWNS; row++) {
        moved[row] += step[row];
        step[row] *= spreads[row];
    }
    const Matrix3 turn = rotation_from_vector(step + AXES);
    gyro->to_rig = matrix_product(&turn, &gyro->to_rig);
    for (int axis = 0; axis < 3; axis++)
        gyro->bias[axis] = fmax(fmin(gyro->bias[axis] + step[BIAS + axis], MOST_BIAS), -MOST_BIAS);
    gyro->offset += step[OFFSET];
    gyro->skew += step[SKEW];
}

static bool has_enough(const Comparison *with) {
    return with->covered >= MAX(FEWEST_TURNS, with->count / 4);
}

/* Returns the residuals' variance, which is infinite if the log has too few of the turns. */
static double refine(Gyro *gyro, Comparison *with, bool keeps_axes, bool keeps_clock) {
    const bool is_long = with->turns[with->count - 1].to - with->turns->from > SKEW_SPAN;
    double spreads[UNKNOWNS], moved[UNKNOWNS] = {0};
    for (int axis = 0; axis < 3; axis++) {
        spreads[AXES + axis] = keeps_axes ? 0 : AXES_SPREAD;
        spreads[BIAS + axis] = BIAS_SPREAD;
    }
    spreads[OFFSET] = keeps_clock ? 0 : OFFSET_SPREAD;
    spreads[SKEW] = keeps_clock || !is_long ? 0 : SKEW_SPREAD;
    compare(gyro, with);
    for (int round = 0; round < ROUNDS; round++) {
        improve(gyro, with, spreads, moved);
        compare(gyro, with);
    }
    return has_enough(with) ? with->variance : INFINITY;
}

/* A gyro fits if it explains most of the motion, and if the pictures show the shake that it has. A
 * camera that steadies its own pictures still follows its gyro in slow turns. */
static GyroVerdict judge(const Comparison *with) {
    double count = 0, seen = 0, logged = 0, left = 0, shake = 0, shared_shake = 0, left_shake = 0;
    for (int index = 0; index < with->count; index++) {
        const FrameTurn *turn = &with->turns[index];
        const double weight = with->weights[index], *residual = with->residuals[index];
        count += weight;
        seen += weight * vector_dot(turn->turn, turn->turn);
        logged += weight * vector_dot(with->logged[index], with->logged[index]);
        left += weight * vector_dot(residual, residual);
        if (index && turn[-1].to == turn->from) {
            const double both = weight * with->weights[index - 1];
            double change[3], miss[3];
            for (int axis = 0; axis < 3; axis++) {
                change[axis] = with->logged[index][axis] - with->logged[index - 1][axis];
                miss[axis] = residual[axis] - with->residuals[index - 1][axis];
            }
            shake += both * vector_dot(change, change);
            shared_shake += both * (vector_dot(change, change) + vector_dot(change, miss));
            left_shake += both * vector_dot(miss, miss);
        }
    }
    const double noise = count * LEAST_TURN * LEAST_TURN, motion = fmax(seen, logged);
    if (!has_enough(with))
        return GYRO_MISFITS;
    const bool shakes = shake > fmax(noise, left_shake / 16);
    if (left > fmax(motion / 4, noise) || (shakes && shared_shake < shake / 2))
        return GYRO_MISFITS;
    return motion > 4 * noise ? GYRO_FITS : GYRO_UNCHECKED;
}

/* Parallax can make the pictures drift more than a good gyro does. So as much of the bias is
 * dropped as the differences between stretches of the video could account for. */
static void shrink_bias(Gyro *gyro, const Comparison *with) {
    const int blocks = with->count / BLOCK_TURNS;
    double scatter = 0;
    for (int block = 0; block < blocks; block++) {
        double drift[3] = {0}, seconds = 0;
        for (int index = block * BLOCK_TURNS; index < (block + 1) * BLOCK_TURNS; index++) {
            vector_add(drift, with->weights[index], with->residuals[index]);
            seconds += with->turns[index].to - with->turns[index].from;
        }
        scatter += vector_dot(drift, drift) / (seconds * seconds);
    }
    const double variance = blocks > 1 ? scatter / (blocks * (blocks - 1)) : INFINITY;
    const double squared = vector_dot(gyro->bias, gyro->bias);
    vector_add(gyro->bias, squared > variance ? -variance / squared : -1, gyro->bias);
}

/* Tries each clock with the claimed axes, and then with any. A later try must fit far better. */
static Gyro find_best(const Gyro *claimed, const double *offsets, int clocks, Comparison *with) {
    Gyro best = *claimed;
    double least = INFINITY;
    for (int attempt = 0; attempt < 2 * clocks; attempt++) {
        Gyro gyro = *claimed;
        gyro.offset = offsets[attempt / 2];
        if (attempt % 2)
            gyro.to_rig = gyro_search_axes(&gyro, with->turns, with->count);
        const double variance = refine(&gyro, with, false, clocks == 1);
        if (variance < least / 2) {
            least = variance;
            best = gyro;
        }
    }
    return best;
}

/* A log whose turns need a mirror may have left-handed axes, or count turns the other way round.
 * The pictures cannot tell which, so the rig is taken to be more upright than not. */
static void settle_force(Gyro *gyro) {
    double third[3];
    vector_cross(gyro->to_rig.rows[0], gyro->to_rig.rows[1], third);
    if (vector_dot(third, gyro->to_rig.rows[2]) < 0)
        gyro->negates_force ^= gyro_force(gyro, -INFINITY, INFINITY).mean[1] > 0;
}

WeftStatus gyro_fit(Gyro *gyro, const FrameTurn *turns, int count, bool keeps_clock,
                    GyroVerdict *verdict, WeftError *error) {
    *verdict = GYRO_UNCHECKED;
    if (count < FEWEST_TURNS)
        return WEFT_OK;
    Comparison with = {.turns = turns, .count = count};
    double offsets[3] = {gyro->offset};
    if (!keeps_clock)
        TRY(gyro_search_clock(gyro, turns, count, offsets + 1, error));
    Gyro found = find_best(gyro, offsets, keeps_clock ? 1 : 3, &with);
    compare(&found, &with);
    *verdict = judge(&with);
    if (*verdict == GYRO_UNCHECKED) {
        found = *gyro;
        refine(&found, &with, true, true);
        *verdict = judge(&with) == GYRO_MISFITS ? GYRO_MISFITS : GYRO_UNCHECKED;
    }
    if (*verdict != GYRO_MISFITS) {
        shrink_bias(&found, &with);
        settle_force(&found);
        *gyro = found;
    }
    return WEFT_OK;
}
