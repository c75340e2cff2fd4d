/* Finding a gyro's axes, clock and bias, and the attitude that follows from it. */
#include "unit.h"

#include "base/rotation.h"
#include "motion/attitude.h"
#include "motion/gyro_fit.h"
#include "motion/horizon.h"

#include <stdlib.h>

enum { RATE = 200, TURNS = 45 };

#define PERIOD (1 / 30.0)

/* Returns the rotation from a swaying rig's axes to the world's. `spin` adds pitch. */
static Matrix3 pose_at(double time, double size, double spin) {
    double angles[3] = {20 * time * size, 8 + spin * time, -5};
    for (int axis = 0; axis < 3; axis++)
        angles[axis] += size * (9 * sin(0.83 * time + axis) + 3 * sin((11.3 + axis) * time) +
                                2 * sin(4.1 * time + 0.05 * time * time + 2 * axis) +
                                0.3 * sin(47 * time + 4 * axis));
    const Matrix3 from_world = matrix_from_pose(angles[0], angles[1], angles[2]);
    return matrix_transpose(&from_world);
}

static void turn_during(double from, double to, double size, double spin, double turn[3]) {
    const Matrix3 before = pose_at(from, size, spin), after = pose_at(to, size, spin);
    rotation_between(&before, &after, turn);
}

/* Logs `seconds` of the motion, as a sensor does that `truth` describes. */
static WeftTelemetry log_of(const Gyro *truth, double seconds, double size, double spin) {
    const int count = (int)((seconds + 2) * RATE);
    WeftReading *rates = calloc(2 * (size_t)count, sizeof *rates), *forces = rates + count;
    for (int index = 0; index < count; index++) {
        const double time = (double)index / RATE - 1;
        double turn[3], rate[3] = {truth->bias[0], truth->bias[1], truth->bias[2]}, up[3];
        turn_during(time - 0.001, time + 0.001, size, spin, turn);
        vector_add(rate, 500, turn);
        const Matrix3 pose = pose_at(time, size, spin);
        matrix_undo(&pose, (const double[3]){sin(12 * time), -GRAVITY, cos(12 * time)}, up);
        rates[index].time = forces[index].time = truth->offset + (1 + truth->skew) * time;
        matrix_undo(&truth->to_rig, rate, rates[index].value);
        matrix_undo(&truth->to_rig, up, forces[index].value);
    }
    return (WeftTelemetry){
        .rate_count = count, .force_count = count, .rates = rates, .forces = forces};
}

/* Fits the gyro to excerpts that start every 30 seconds. Some turns are far out. */
static GyroVerdict fit(Gyro *gyro, int excerpts, double size, double scale) {
    FrameTurn turns[MOST_FRAME_TURNS] = {0};
    for (int index = 0; index < excerpts * TURNS; index++) {
        const int excerpt = index / TURNS, frame = 900 * excerpt + index % TURNS;
        FrameTurn *turn = &turns[index];
        *turn = (FrameTurn){frame * PERIOD, (frame + 1) * PERIOD, {0}};
        turn_during(turn->from, turn->to, size, 0, turn->turn);
        for (int axis = 0; axis < 3; axis++)
            turn->turn[axis] = scale * turn->turn[axis] + (index % 19 == 7 ? 0.02 * size : 0) +
                               1e-4 * (sin(frame * 977.0 + axis) - sin((frame + 1) * 977.0 + axis));
    }
    GyroVerdict verdict;
    WeftError error;
    assert_ok(gyro_fit(gyro, turns, excerpts * TURNS, false, &verdict, &error));
    return verdict;
}

static double degrees_apart(const Matrix3 *a, const Matrix3 *b) {
    double most = 0;
    for (int row = 0; row < 3; row++)
        most = fmax(most, DEGREES(vector_angle(a->rows[row], b->rows[row])));
    return most;
}

static void finds_axes_clock_and_bias(void **state) {
    (void)state;
    const Gyro truths[] = {
        {.to_rig = IDENTITY, .offset = 0.07, .bias = {0.01, -0.004, 0.002}},
        {.to_rig = {{{0, 0, -1}, {1, 0, 0}, {0, -1, 0}}}, .offset = -0.4},
        {.to_rig = {{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}}, .offset = 1.7e9},
        {.to_rig = matrix_from_pose(40, -25, 130), .offset = -31.5, .skew = 1.5e-4},
    };
    for (const Gyro *truth = truths; truth < truths + 4; truth++) {
        const int excerpts = truth->skew ? 3 : 1;
        const WeftTelemetry log = log_of(truth, 30 * excerpts - 25, 1, 0);
        Gyro gyro = {&log, .to_rig = IDENTITY};
        assert_int_equal(fit(&gyro, excerpts, 1, 1), GYRO_FITS);
        assert_true(degrees_apart(&gyro.to_rig, &truth->to_rig) < 0.2);
        assert_true(fabs(gyro.offset - truth->offset) < 3e-4);
        assert_true(fabs(gyro.skew - truth->skew) < 2e-5);
        vector_add(gyro.bias, -1, truth->bias);
        assert_true(sqrt(vector_dot(gyro.bias, gyro.bias)) < 2e-3);
        assert_true(gyro_force(&gyro, 0, 4).mean[1] < -9);
        free((void *)log.rates);
    }
}

static void tells_a_misfit_from_a_rig_at_rest(void **state) {
    (void)state;
    const Gyro truth = {.to_rig = IDENTITY, .bias = {0, 0.01, 0}};
    const WeftTelemetry shaken = log_of(&truth, 4, 1, 0), resting = log_of(&truth, 4, 0, 0);
    Gyro gyro = {&shaken, .to_rig = IDENTITY};
    assert_int_equal(fit(&gyro, 1, 1, 0.1), GYRO_MISFITS);
    assert_int_equal(fit(&gyro, 1, 0, 1), GYRO_MISFITS);
    gyro.log = &resting;
    assert_int_equal(fit(&gyro, 1, 1, 1), GYRO_MISFITS);
    assert_int_equal(fit(&gyro, 1, 0, 1), GYRO_UNCHECKED);
    assert_true(gyro.offset == 0 && fabs(gyro.bias[1] - 0.01) < 3e-4);
    assert_true(degrees_apart(&gyro.to_rig, &IDENTITY) == 0);
    free((void *)shaken.rates);
    free((void *)resting.rates);
}

/* The rig pitches head over heels, and its gyro has a bias that nobody has found. */
static void stays_level_and_smooth_in_any_pose(void **state) {
    (void)state;
    const WeftTelemetry log =
        log_of(&(Gyro){.to_rig = IDENTITY, .bias = {5e-4, 0, 5e-4}}, 60, 1, 7);
    const Gyro gyro = {&log, .to_rig = IDENTITY};
    Attitude attitude;
    WeftError error;
    assert_ok(attitude_find(&attitude, &gyro, &(AttitudeParams){.end = 60}, &error));
    Matrix3 last = IDENTITY;
    double last_turn[3] = {0};
    for (int frame = 0; frame < 1800; frame++) {
        const Matrix3 found = attitude_at(&attitude, frame * PERIOD);
        const Matrix3 pose = pose_at(frame * PERIOD, 1, 7), back = matrix_transpose(&found);
        const Matrix3 shown = matrix_product(&pose, &back);
        double turn[3];
        rotation_between(&last, &shown, turn);
        vector_add(last_turn, -1, turn);
        assert_true(DEGREES(vector_angle(shown.rows[1], IDENTITY.rows[1])) < 0.3);
        assert_true(frame < 2 || DEGREES(sqrt(vector_dot(last_turn, last_turn))) < 0.1);
        last = shown;
        vector_set(last_turn, turn[0], turn[1], turn[2]);
    }
    free(attitude.knots);
    free((void *)log.rates);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_axes_clock_and_bias),
                                       cmocka_unit_test(tells_a_misfit_from_a_rig_at_rest),
                                       cmocka_unit_test(stays_level_and_smooth_in_any_pose)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
