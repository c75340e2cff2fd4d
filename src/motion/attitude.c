#include "motion/attitude.h"

#include "base/error.h"
#include "base/rotation.h"
#include "motion/horizon.h"
#include "motion/lowpass.h"

#include <stdlib.h>

#define KNOT_SECONDS 0.05
#define LONGEST_HOURS 48
/* This many seconds of the log count before the video and after it. */
#define MARGIN 20.0
/* Strides would tilt a mean that began or ended abruptly, so readings fade over this long. */
#define FADE_SECONDS 0.75

/* The time constants of the filters, in seconds. Gravity's averages out strides and bends. */
#define HEADING_SECONDS 0.3
#define GRAVITY_SECONDS 2.0
#define AT_LARGE_SECONDS 8.0

typedef double Vector[3];

static double knot_time(const Attitude *attitude, int knot) {
    return attitude->start + knot * KNOT_SECONDS;
}

static int nearest_knot(const Attitude *attitude, double time) {
    return (int)fmax(fmin(round((time - attitude->start) / KNOT_SECONDS), attitude->count - 1), 0);
}

/* Filters forwards and then backwards, as if zeros lay beyond both ends. The values shrink there,
 * so only their direction counts. */
static void smooth(Vector *values, int count, double time_constant) {
    Lowpass forward = {0}, backward = {0};
    for (int knot = 0; knot < count; knot++)
        lowpass_step(&forward, KNOT_SECONDS, time_constant, values[knot]);
    enum { LONGEST_TAIL = 2048 };
    Vector tail[LONGEST_TAIL] = {0};
    for (int knot = 0; knot < LONGEST_TAIL; knot++)
        lowpass_step(&forward, KNOT_SECONDS, time_constant, tail[knot]);
    for (int knot = LONGEST_TAIL - 1; knot >= 0; knot--)
        lowpass_step(&backward, KNOT_SECONDS, time_constant, tail[knot]);
    for (int knot = count - 1; knot >= 0; knot--)
        lowpass_step(&backward, KNOT_SECONDS, time_constant, values[knot]);
}

static void gather_gravity(const Attitude *attitude, Vector *ups) {
    const Gyro *gyro = &attitude->gyro;
    for (int knot = 0; knot < attitude->count; knot++) {
        const double time = knot_time(attitude, knot);
        const Force force = gyro_force(gyro, time - KNOT_SECONDS / 2, time + KNOT_SECONDS / 2);
        const double inside = fmin(time - gyro_start(gyro), gyro_end(gyro) - time);
        vector_add(ups[knot], fmax(fmin(inside / FADE_SECONDS, 1), 1e-3), force.mean);
    }
}

/* Gives the direction of up at each knot, in the frame of the knots. */
static void find_ups(const Attitude *attitude, const AttitudeParams *params, Vector *ups) {
    if (params->up == UP_BY_GRAVITY)
        gather_gravity(attitude, ups);
    for (int knot = 0; params->up >= UP_OF_RIG && knot < attitude->count; knot++)
        vector_add(ups[knot], 1, STRAIGHT_UP);
    for (int index = 0; params->up == UP_BY_READINGS && index < params->reading_count; index++) {
        const WeftReading *reading = &params->readings[index];
        const int knot = nearest_knot(attitude, reading->time);
        const double time = knot_time(attitude, knot);
        Matrix3 turn =
            gyro_turn(&attitude->gyro, fmin(time, reading->time), fmax(time, reading->time));
        turn = time < reading->time ? turn : matrix_transpose(&turn);
        matrix_apply(&turn, reading->value, ups[knot]);
    }
    for (int knot = 0; knot < attitude->count; knot++)
        matrix_apply(&attitude->knots[knot], ups[knot], ups[knot]);
    smooth(ups, attitude->count,
           params->up == UP_OF_RIG       ? HEADING_SECONDS
           : params->up == UP_BY_GRAVITY ? GRAVITY_SECONDS
                                         : AT_LARGE_SECONDS);
}

/* Levels the knots, and replaces each direction of up by the heading and a weight of 1. */
static void level_knots(Attitude *attitude, Vector *values) {
    /* Far from any reading the filter has run down to 0, and the nearest direction holds. */
    int first = 0;
    while (first + 1 < attitude->count && !vector_normalize(values[first]))
        first++;
    Horizon horizon = horizon_start(attitude->knots, values[first]);
    for (int knot = 0; knot < attitude->count; knot++) {
        horizon_step(&horizon, &attitude->knots[knot], values[knot], KNOT_SECONDS);
        attitude->knots[knot] = horizon.to_level;
        vector_set(values[knot], horizon.heading, 1, 0);
    }
}

WeftStatus attitude_find(Attitude *attitude, const Gyro *gyro, const AttitudeParams *params,
                         WeftError *error) {
    const double lead = fmax(fmin(params->start - gyro_start(gyro), MARGIN), 0);
    const double bridged =
        gyro->bridge_count ? gyro->bridges[gyro->bridge_count - 1].to : params->start;
    const double end = fmax(fmin(gyro_end(gyro), params->end + MARGIN), bridged);
    *attitude =
        (Attitude){*gyro, .start = params->start - ceil(lead / KNOT_SECONDS) * KNOT_SECONDS};
    if (!(end - attitude->start < LONGEST_HOURS * 3600))
        return FAIL(error, WEFT_ERROR_LIMIT, "a gyro can steady at most %d hours", LONGEST_HOURS);
    const int count = attitude->count = (int)((end - attitude->start) / KNOT_SECONDS) + 2;
    Matrix3 *knots = attitude->knots = malloc(count * sizeof *knots);
    Vector *values = knots ? calloc((size_t)count, sizeof *values) : NULL;
    if (!values)
        return FAIL_MEMORY(error);
    knots[0] = IDENTITY;
    for (int knot = 1; knot < count; knot++) {
        const Matrix3 turn =
            gyro_turn(gyro, knot_time(attitude, knot - 1), knot_time(attitude, knot));
        knots[knot] = matrix_product(&knots[knot - 1], &turn);
    }
    find_ups(attitude, params, values);
    level_knots(attitude, values);
    const double first = values[nearest_knot(attitude, params->start)][0];
    smooth(values, count, HEADING_SECONDS);
    for (int knot = 0; knot < count; knot++)
        knots[knot] =
            horizon_facing(&knots[knot], params->locks ? first : values[knot][0] / values[knot][1]);
    free(values);
    return WEFT_OK;
}

/* The gyro leads to the time from the knots on both sides, whose corrections differ a little. */
Matrix3 attitude_at(const Attitude *attitude, double time) {
    const double place =
        fmax(fmin((time - attitude->start) / KNOT_SECONDS, attitude->count - 1), 0);
    const int knot = (int)fmin(place, attitude->count - 2);
    const Matrix3 since = gyro_turn(&attitude->gyro, knot_time(attitude, knot), time);
    const Matrix3 until = gyro_turn(&attitude->gyro, time, knot_time(attitude, knot + 1));
    const Matrix3 from_before = matrix_product(&attitude->knots[knot], &since);
    const Matrix3 arrival = matrix_product(&from_before, &until);
    double correction[3];
    rotation_between(&arrival, &attitude->knots[knot + 1], correction);
    matrix_apply(&until, correction, correction);
    vector_add(correction, place - knot - 1, correction);
    return rotation_turned(&from_before, correction);
}
