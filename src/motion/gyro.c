#include "motion/gyro.h"

#include "base/rotation.h"

/* A rate is not carried across a gap in the log that is longer than this many seconds. */
#define LONGEST_GAP 0.075

static double log_time(const Gyro *gyro, double time) {
    return gyro->offset + (1 + gyro->skew) * time;
}

static double video_time(const Gyro *gyro, double time) {
    return (time - gyro->offset) / (1 + gyro->skew);
}

double gyro_start(const Gyro *gyro) {
    return video_time(gyro, gyro->log->rates[0].time);
}

double gyro_end(const Gyro *gyro) {
    return video_time(gyro, gyro->log->rates[gyro->log->rate_count - 1].time);
}

/* Returns how many readings come before `time`. */
static int count_before(const WeftReading *readings, int count, double time) {
    int low = 0;
    while (low < count) {
        const int middle = low + (count - low) / 2;
        if (readings[middle].time < time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

bool gyro_covers(const Gyro *gyro, double from, double to) {
    const WeftReading *rates = gyro->log->rates;
    if (from < gyro_start(gyro) || to > gyro_end(gyro))
        return false;
    const int count = gyro->log->rate_count,
              first = count_before(rates, count, log_time(gyro, from));
    for (int index = first ? first : 1; index < count && rates[index - 1].time < log_time(gyro, to);
         index++)
        if (rates[index].time - rates[index - 1].time > LONGEST_GAP)
            return false;
    return true;
}

static Matrix3 integrate(const Gyro *gyro, double from, double to) {
    const WeftReading *rates = gyro->log->rates;
    const int count = gyro->log->rate_count;
    from = log_time(gyro, from);
    to = log_time(gyro, to);
    Matrix3 turn = IDENTITY;
    const int first = count_before(rates, count, from);
    for (int index = first ? first : 1; index < count && rates[index - 1].time < to; index++) {
        const WeftReading *before = &rates[index - 1], *after = &rates[index];
        const double start = fmax(from, before->time), end = fmin(to, after->time);
        const double gap = after->time - before->time;
        if (!(end > start) || gap > LONGEST_GAP)
            continue;
        const double share = (start - before->time + (end - start) / 2) / gap;
        double step[3];
        for (int axis = 0; axis < 3; axis++)
            step[axis] = before->value[axis] + share * (after->value[axis] - before->value[axis]);
        matrix_apply(&gyro->to_rig, step, step);
        for (int axis = 0; axis < 3; axis++)
            step[axis] = (step[axis] - gyro->bias[axis]) * (end - start);
        turn = rotation_turned(&turn, step);
    }
    return turn;
}

Matrix3 gyro_turn(const Gyro *gyro, double from, double to) {
    Matrix3 turn = IDENTITY;
    for (int index = 0; index < gyro->bridge_count && gyro->bridges[index].from < to; index++) {
        const FrameTurn *bridge = &gyro->bridges[index];
        const double start = fmax(from, bridge->from), end = fmin(to, bridge->to);
        if (!(end > start))
            continue;
        const Matrix3 logged = integrate(gyro, from, start);
        double part[3] = {0};
        vector_add(part, (end - start) / (bridge->to - bridge->from), bridge->turn);
        turn = matrix_product(&turn, &logged);
        turn = rotation_turned(&turn, part);
        from = end;
    }
    const Matrix3 logged = integrate(gyro, from, to);
    return matrix_product(&turn, &logged);
}

void gyro_shutter(const Gyro *gyro, double time, double turns[6]) {
    const double half = gyro->log->readout_time / 2;
    const Matrix3 before = gyro_turn(gyro, time - half, time);
    const Matrix3 after = gyro_turn(gyro, time, time + half);
    rotation_between(&before, &IDENTITY, turns);
    rotation_to_vector(&after, turns + 3);
}

Force gyro_force(const Gyro *gyro, double from, double to) {
    const WeftReading *forces = gyro->log->forces;
    const int first = count_before(forces, gyro->log->force_count, log_time(gyro, from));
    const int end = count_before(forces, gyro->log->force_count, log_time(gyro, to));
    if (end <= first)
        return (Force){0};
    Force force = {.count = end - first, .seconds = forces[end - 1].time - forces[first].time};
    double squares = 0;
    for (int index = first; index < end; index++) {
        squares += vector_dot(forces[index].value, forces[index].value) / force.count;
        vector_add(force.mean, 1.0 / force.count, forces[index].value);
    }
    force.scatter = sqrt(fmax(squares - vector_dot(force.mean, force.mean), 0));
    matrix_apply(&gyro->to_rig, force.mean, force.mean);
    if (gyro->negates_force)
        vector_add(force.mean, -2, force.mean);
    return force;
}
