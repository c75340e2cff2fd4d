#include "calib/sky.h"

#include "calib/plain_row.h"
#include "calib/shade.h"

enum { POLE_TURNS = 36, POLES = 2 };

/* A flat picture beside detailed ones, such as sky put in place of the floor, scores about 1. */
#define WORST_POLE_MISFIT 0.75

static bool are_placed(const Sequence *sequence, int a, int b) {
    return shot_is_placed(sequence, a) && shot_is_placed(sequence, b);
}

static double rise_between(const Sequence *sequence, int from, int to) {
    return shot_pitch(sequence, to) - shot_pitch(sequence, from);
}

static double turn_between(const Sequence *sequence, int from, int to) {
    return remainder(shot_yaw(sequence, to) - shot_yaw(sequence, from), 360);
}

/* Degrees of yaw from one shot to another; 0 unless both are placed in one row. */
static double step_between(const Sequence *sequence, int from, int to) {
    if (!are_placed(sequence, from, to) || fabs(rise_between(sequence, from, to)) > SAME_ROW)
        return 0;
    return turn_between(sequence, from, to);
}

/* The step that led to `last`, or else the nearest one that is known. */
static double known_step(const Sequence *sequence, int last, int way) {
    double step = 0;
    for (int i = 0; i < 2 * sequence->job->count && step == 0; i++) {
        const int to = last + way * (i % 2 ? (i + 1) / 2 : -i / 2);
        step = step_between(sequence, to - way, to);
    }
    return step;
}

/* If the row goes on after the gap, the way there is shared evenly. */
static double fit_step(const Sequence *sequence, int last, int way, double step) {
    int steps = 2;
    while (steps < sequence->job->count && !shot_is_placed(sequence, last + way * steps))
        steps++;
    const double apart = step_between(sequence, last, last + way * steps);
    return apart == 0 ? step : step + remainder(apart - step * steps, 360) / steps;
}

static void continue_row(Sequence *sequence, int shot, int way) {
    const int last = shot - way;
    /* A step that is borrowed from another row may be reversed: rows can run to and fro. */
    const int last_sign = step_between(sequence, last - way, last) == 0 ? -1 : 1;
    const double step = known_step(sequence, last, way);
    for (int sign = 1; sign >= last_sign; sign -= 2)
        shot_try(sequence, shot, last,
                 shot_yaw(sequence, last) + fit_step(sequence, last, way, sign * step),
                 shot_pitch(sequence, last));
}

/* A shot that is alone in its column is continued upwards, in the direction of the order. */
static void continue_column(Sequence *sequence, int shot, int way) {
    const int last = shot - way, before = last - way;
    const double usual = shot_row_step(sequence, last);
    const bool has_column =
        shot_is_placed(sequence, before) && fabs(turn_between(sequence, before, last)) < usual / 3;
    const bool goes_up = way < 0 || shot_is_placed(sequence, 0);
    const double pitch =
        shot_pitch(sequence, last) + (has_column ? rise_between(sequence, before, last) : usual);
    if ((has_column || goes_up) && fabs(pitch) < 90 - SAME_ROW)
        shot_try(sequence, shot, last, shot_yaw(sequence, last), pitch);
}

static bool goes_by_rows(const Sequence *sequence) {
    int balance = 0;
    for (int shot = 1; shot < sequence->job->count; shot++)
        if (are_placed(sequence, shot - 1, shot))
            balance += step_between(sequence, shot - 1, shot) == 0 ? -1 : 1;
    return balance > 0;
}

static void continue_shots(Sequence *sequence, bool by_rows) {
    const int count = sequence->job->count;
    for (int way = 1; way >= -1; way -= 2)
        for (int shot = way > 0 ? 0 : count - 1; shot >= 0 && shot < count; shot += way)
            if (sequence->waiting[shot] && shot_is_placed(sequence, shot - way))
                (by_rows ? continue_row : continue_column)(sequence, shot, way);
}

static bool place_a_row(Sequence *sequence) {
    for (int first = 0, end = 0; first < sequence->job->count; first = ++end) {
        while (end < sequence->job->count && sequence->waiting[end])
            end++;
        if (end > first && plain_row_place(sequence, first, end - first))
            return true;
    }
    return false;
}

/* Of the shots that are left, the one whose shading fits best there, however it was turned. */
static void place_pole(Sequence *sequence, double pitch) {
    const Job *job = sequence->job;
    double least = WORST_POLE_MISFIT, best_yaw = 0;
    int best = -1, best_like = 0;
    for (int shot = 0; shot < job->count; shot++) {
        int like = 0;
        while (like < job->count &&
               !(shot_is_placed(sequence, like) && shots_are_alike(sequence, shot, like)))
            like++;
        for (int turn = 0; sequence->waiting[shot] && like < job->count && turn < POLE_TURNS;
             turn++) {
            const double yaw = 360.0 * turn / POLE_TURNS;
            const Camera guess = shot_aimed(sequence, like, yaw, pitch);
            Shading shading = {0};
            shade_compare(job, sequence->solution, sequence->pictures[shot], &guess, &shading);
            if (shade_misfit(&shading) < least) {
                least = shade_misfit(&shading);
                best = shot;
                best_like = like;
                best_yaw = yaw;
            }
        }
    }
    if (best >= 0)
        shot_try(sequence, best, best_like, best_yaw, pitch);
}

void sky_place(const Job *job, Solution *solution) {
    const int placed = solution_placed(job, solution);
    if (!placed || placed == job->count)
        return;
    Sequence sequence = sequence_find(job, solution);
    if (sequence.in_order) {
        const bool by_rows = goes_by_rows(&sequence);
        continue_shots(&sequence, by_rows);
        while (by_rows && place_a_row(&sequence))
            continue;
    }
    int left = 0;
    for (int shot = 0; shot < job->count; shot++)
        left += sequence.waiting[shot];
    for (int side = 1; side >= -1 && (sequence.in_order || left <= POLES); side -= 2)
        place_pole(&sequence, 90.0 * side);
}
