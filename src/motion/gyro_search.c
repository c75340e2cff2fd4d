#include "motion/gyro_search.h"

#include "base/error.h"
#include "base/rotation.h"

#include <stdlib.h>

/* The clock is sought in this many steps a frame, or in fewer if the log is very long. */
enum { STEPS_A_FRAME = 4, MOST_STEPS = 1 << 22 };

/* Turns about only two axes fit a mirror as well as they fit a rotation, so it must do better. */
#define MIRROR_MARGIN 1.005

/* The angle that the log turns through in a frame's time, from each step on, or -1 in a gap. */
typedef struct Angles {
    float *values;
    int count;
    double step;
} Angles;

static WeftStatus tabulate(const WeftTelemetry *log, double period, Angles *angles,
                           WeftError *error) {
    const WeftReading *rates = log->rates, *end = rates + log->rate_count;
    const double span = end[-1].time - rates->time;
    angles->step = fmax(period / STEPS_A_FRAME, span / MOST_STEPS);
    angles->count = (int)(span / angles->step) + 1;
    if (!(angles->values = calloc((size_t)angles->count, sizeof *angles->values)))
        return FAIL_MEMORY(error);
    const WeftReading *first = rates;
    for (int index = 0; index < angles->count; index++) {
        const double time = rates->time + index * angles->step;
        while (first + 1 < end && first->time < time)
            first++;
        double sum[3] = {0};
        int count = 0;
        do
            vector_add(sum, 1, first[count++].value);
        while (first + count < end && first[count].time < time + period);
        const bool is_gap = first->time > time + 2 * period;
        angles->values[index] = is_gap ? -1 : (float)(sqrt(vector_dot(sum, sum)) * period / count);
    }
    return WEFT_OK;
}

/* Returns the mean difference in angle, or infinity if the log misses most of the turns. */
static double mismatch(const Angles *angles, const int *places, const float *seen, int count,
                       int shift) {
    float sum = 0;
    int covered = 0;
    for (int index = 0; index < count; index++) {
        const int at = places[index] + shift;
        if (at >= 0 && at < angles->count && angles->values[at] >= 0) {
            sum += fabsf(angles->values[at] - seen[index]);
            covered++;
        }
    }
    return 2 * covered > count ? (double)sum / covered : INFINITY;
}

WeftStatus gyro_search_clock(const Gyro *gyro, const FrameTurn *turns, int count, double offsets[2],
                             WeftError *error) {
    double period = 0;
    for (int index = 0; index < count; index++)
        period += (turns[index].to - turns[index].from) / count;
    Angles angles;
    TRY(tabulate(gyro->log, period, &angles, error));
    int places[MOST_FRAME_TURNS] = {0};
    float seen[MOST_FRAME_TURNS];
    for (int index = 0; index < count; index++) {
        const FrameTurn *turn = &turns[index];
        places[index] = (int)fmin(round((turn->from - turns->from) / angles.step), MOST_STEPS);
        seen[index] =
            (float)(sqrt(vector_dot(turn->turn, turn->turn)) * period / (turn->to - turn->from));
    }
    double least[2] = {INFINITY, INFINITY};
    offsets[0] = offsets[1] = gyro->offset;
    for (int shift = -places[count / 2]; shift < angles.count; shift++) {
        const double offset = gyro->log->rates->time + shift * angles.step - turns->from;
        const double cost = mismatch(&angles, places, seen, count, shift);
        for (int wide = fabs(offset - gyro->offset) > 1; wide < 2; wide++)
            if (cost < least[wide]) {
                least[wide] = cost;
                offsets[wide] = offset;
            }
    }
    free(angles.values);
    return WEFT_OK;
}

/* Returns how well the best rotation fits, or with a sign of -1, the best mirrored one. */
static double fit_score(const Matrix3 *moments, int sign) {
    Matrix3 signed_moments = {0};
    for (int row = 0; row < 3; row++)
        vector_add(signed_moments.rows[row], sign, moments->rows[row]);
    const Matrix3 rotation = rotation_fit(&signed_moments);
    double score = 0;
    for (int row = 0; row < 3; row++)
        score += vector_dot(rotation.rows[row], signed_moments.rows[row]);
    return score;
}

static Matrix3 best_exchange(const Matrix3 *moments, int handedness) {
    Matrix3 best = IDENTITY;
    double most = 0;
    for (int choice = 0; choice < 24; choice++) {
        const int first = choice / 8, second = (first + 1 + choice / 4 % 2) % 3;
        Matrix3 exchange = {0};
        exchange.rows[0][first] = choice & 1 ? -1 : 1;
        exchange.rows[1][second] = choice & 2 ? -1 : 1;
        double third[3], score = 0;
        vector_cross(exchange.rows[0], exchange.rows[1], third);
        vector_add(exchange.rows[2], handedness, third);
        for (int row = 0; row < 3; row++)
            score += vector_dot(exchange.rows[row], moments->rows[row]);
        if (score > most) {
            most = score;
            best = exchange;
        }
    }
    return best;
}

Matrix3 gyro_search_axes(const Gyro *gyro, const FrameTurn *turns, int count) {
    /* Entry (r, c) sums the pictures' turn about the rig's axis r times the log's about its c. */
    Matrix3 moments = {0};
    for (const FrameTurn *turn = turns; turn < turns + count; turn++) {
        const Matrix3 logged = gyro_turn(gyro, turn->from, turn->to);
        double vector[3];
        rotation_to_vector(&logged, vector);
        for (int row = 0; row < 3; row++)
            vector_add(moments.rows[row], turn->turn[row], vector);
    }
    const int handedness =
        fit_score(&moments, -1) > MIRROR_MARGIN * fit_score(&moments, 1) ? -1 : 1;
    const Matrix3 best = best_exchange(&moments, handedness);
    return matrix_product(&best, &gyro->to_rig);
}
