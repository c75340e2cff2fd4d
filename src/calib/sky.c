#include "calib/sky.h"

#include "calib/plain_row.h"
#include "calib/shading.h"

enum { POLE_TURNS = 36, POLES = 2 };

/* A featureless picture beside detailed ones, such as sky put in place of the floor, has an error
 * of about 1. */
#define MAX_POLE_ERROR 0.75

static bool are_placed(const Sequence *sequence, int a, int b) {
    return shot_is_placed(sequence, a) && shot_is_placed(sequence, b);
}

static double pitch_between(const Sequence *sequence, int from, int to) {
    return shot_pitch(sequence, to) - shot_pitch(sequence, from);
}

static double yaw_between(const Sequence *sequence, int from, int to) {
    return remainder(shot_yaw(sequence, to) - shot_yaw(sequence, from), 360);
}

/* Returns the degrees of yaw from one shot to another, or 0 unless both are placed in the same
 * row. */
static double step_between(const Sequence *sequence, int from, int to) {
    if (!are_placed(sequence, from, to) || fabs(pitch_between(sequence, from, to)) > SAME_ROW)
        return 0;
    return yaw_between(sequence, from, to);
}

/* Returns the step in yaw that led to `last`, or else the nearest step that is known. */
static double known_step(const Sequence *sequence, int last, int direction) {
    double step = 0;
    for (int i = 0; i < 2 * sequence->calib->count && step == 0; i++) {
        const int to = last + direction * (i % 2 ? (i + 1) / 2 : -i / 2);
        step = step_between(sequence, to - direction, to);
    }
    return step;
}

/* If the row continues after the gap, the step is adjusted to divide the gap evenly. */
static double fit_step(const Sequence *sequence, int last, int direction, double step) {
    int steps = 2;
    while (steps < sequence->calib->count && !shot_is_placed(sequence, last + direction * steps))
        steps++;
    const double apart = step_between(sequence, last, last + direction * steps);
    return apart == 0 ? step : step + remainder(apart - step * steps, 360) / steps;
}

static void continue_row(Sequence *sequence, int shot, int direction) {
    const int last = shot - direction;
    /* A step that is taken from another row may be reversed, since rows can alternate in
     * direction. */
    const int last_sign = step_between(sequence, last - direction, last) == 0 ? -1 : 1;
    const double step = known_step(sequence, last, direction);
    for (int sign = 1; sign >= last_sign; sign -= 2)
        shot_try(sequence, shot, last,
                 shot_yaw(sequence, last) + fit_step(sequence, last, direction, sign * step),
                 shot_pitch(sequence, last));
}

/* Continues a column by its last step in pitch. If the column has only one shot so far, it is
 * assumed to go upwards. */
static void continue_column(Sequence *sequence, int shot, int direction) {
    const int last = shot - direction, before = last - direction;
    const double usual = shot_row_step(sequence, last);
    const bool has_column =
        shot_is_placed(sequence, before) && fabs(yaw_between(sequence, before, last)) < usual / 3;
    const bool goes_up = direction < 0 || shot_is_placed(sequence, 0);
    const double pitch =
        shot_pitch(sequence, last) + (has_column ? pitch_between(sequence, before, last) : usual);
    if ((has_column || goes_up) && fabs(pitch) < 90 - SAME_ROW)
        shot_try(sequence, shot, last, shot_yaw(sequence, last), pitch);
}

static bool goes_by_rows(const Sequence *sequence) {
    int balance = 0;
    for (int shot = 1; shot < sequence->calib->count; shot++)
        if (are_placed(sequence, shot - 1, shot))
            balance += step_between(sequence, shot - 1, shot) == 0 ? -1 : 1;
    return balance > 0;
}

static void continue_shots(Sequence *sequence, bool by_rows) {
    const int count = sequence->calib->count;
    for (int direction = 1; direction >= -1; direction -= 2)
        for (int shot = direction > 0 ? 0 : count - 1; shot >= 0 && shot < count; shot += direction)
            if (sequence->waiting[shot] && shot_is_placed(sequence, shot - direction))
                (by_rows ? continue_row : continue_column)(sequence, shot, direction);
}

static bool place_a_row(Sequence *sequence) {
    for (int first = 0, end = 0; first < sequence->calib->count; first = ++end) {
        while (end < sequence->calib->count && sequence->waiting[end])
            end++;
        if (end > first && plain_row_place(sequence, first, end - first))
            return true;
    }
    return false;
}

/* Places at a pole the waiting shot whose shading fits best there, at its best yaw. */
static void place_pole(Sequence *sequence, double pitch) {
    const Calibration *calib = sequence->calib;
    double least = MAX_POLE_ERROR, best_yaw = 0;
    int best = -1, best_like = 0;
    for (int shot = 0; shot < calib->count; shot++) {
        int like = 0;
        while (like < calib->count &&
               !(shot_is_placed(sequence, like) && shots_are_alike(sequence, shot, like)))
            like++;
        for (int turn = 0; sequence->waiting[shot] && like < calib->count && turn < POLE_TURNS;
             turn++) {
            const double yaw = 360.0 * turn / POLE_TURNS;
            const Camera guess = shot_aimed(sequence, like, yaw, pitch);
            Shading shading = {0};
            shading_compare(calib, sequence->solution, sequence->pictures[shot], &guess, &shading);
            if (shading_error(&shading) < least) {
                least = shading_error(&shading);
                best = shot;
                best_like = like;
                best_yaw = yaw;
            }
        }
    }
    if (best >= 0)
        shot_try(sequence, best, best_like, best_yaw, pitch);
}

WeftStatus sky_place(const Calibration *calib, Solution *solution) {
    const int placed = solution_placed(calib, solution);
    if (!placed || placed == calib->count)
        return WEFT_OK;
    Sequence sequence = sequence_find(calib, solution);
    if (sequence.in_order) {
        const bool by_rows = goes_by_rows(&sequence);
        continue_shots(&sequence, by_rows);
        if (!(sequence.saved = calloc(calib->count, sizeof *sequence.saved)))
            return FAIL_MEMORY(calib->error);
        while (by_rows && place_a_row(&sequence))
            continue;
        free(sequence.saved);
    }
    int left = 0;
    for (int shot = 0; shot < calib->count; shot++)
        left += sequence.waiting[shot];
    for (int side = 1; side >= -1 && (sequence.in_order || left <= POLES); side -= 2)
        place_pole(&sequence, 90.0 * side);
    return WEFT_OK;
}
