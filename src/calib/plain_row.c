/* The shooting order says which pictures form the row, and the other rows give its pitch. Its yaw
 * comes from shading. One plain picture's shading says little about where it looks, but a whole
 * row's is enough. */
#include "calib/plain_row.h"

#include "calib/shading.h"

enum { YAW_STEPS = 60, POLES = 2 };

#define MAX_ROW_PITCH 78.0 /* In degrees. */
/* A row's error is multiplied by this for each way in which it resembles the other rows. */
#define REGULAR_ROW_FACTOR 0.7
#define MAX_SHADING_ERROR 0.5

/* The shots that are already placed at about one pitch. */
typedef struct PlacedRow {
    int count, first, last;
    double pitch;
} PlacedRow;

typedef struct Row {
    int first, count, like;
    double yaw, step, pitch, error;
} Row;

static PlacedRow row_at(const Sequence *sequence, double pitch) {
    PlacedRow placed_row = {0};
    for (int shot = 0; shot < sequence->calib->count; shot++)
        if (shot_is_placed(sequence, shot) && fabs(shot_pitch(sequence, shot) - pitch) < SAME_ROW) {
            placed_row.first = placed_row.count++ ? placed_row.first : shot;
            placed_row.last = shot;
            placed_row.pitch += (shot_pitch(sequence, shot) - placed_row.pitch) / placed_row.count;
        }
    return placed_row;
}

/* Returns the nearest row above a pitch if `side` is 1, or below it if `side` is -1. Its count is 0
 * if there is none. */
static PlacedRow row_beyond(const Sequence *sequence, double pitch, int side) {
    double nearest = MAX_ROW_PITCH;
    for (int shot = 0; shot < sequence->calib->count; shot++)
        if (shot_is_placed(sequence, shot) &&
            side * (shot_pitch(sequence, shot) - pitch) > SAME_ROW)
            nearest = MIN(nearest, side * shot_pitch(sequence, shot));
    return nearest < MAX_ROW_PITCH ? row_at(sequence, side * nearest) : (PlacedRow){0};
}

static PlacedRow outermost_row(const Sequence *sequence, int side) {
    return row_beyond(sequence, side * (MAX_ROW_PITCH + SAME_ROW), -side);
}

/* Each picture is compared with the placed ones, and with those before it in the row. */
static void consider(const Sequence *sequence, Row row, double weight, Row *best) {
    Camera *cameras = sequence->solution->cameras, *before = sequence->saved;
    const int *pictures = sequence->pictures + row.first;
    Shading shading = {0};
    for (int i = 0; i < row.count; i++) {
        const Camera guess = shot_aimed(sequence, row.like, row.yaw + i * row.step, row.pitch);
        shading_compare(sequence->calib, sequence->solution, pictures[i], &guess, &shading);
        before[i] = cameras[pictures[i]];
        cameras[pictures[i]] = guess;
    }
    for (int i = 0; i < row.count; i++)
        cameras[pictures[i]] = before[i];
    row.error = weight * shading_error(&shading);
    if (row.error < best->error)
        *best = row;
}

/* Returns the degrees of yaw from the row's first shot to its last, in the direction that the
 * camera turned. */
static double sweep_of(const Sequence *sequence, const PlacedRow *placed_row) {
    double sweep = 0;
    for (int shot = placed_row->first + 1, last = placed_row->first; shot <= placed_row->last;
         shot++)
        if (shot_is_placed(sequence, shot) &&
            fabs(shot_pitch(sequence, shot) - placed_row->pitch) < SAME_ROW) {
            sweep += remainder(shot_yaw(sequence, shot) - shot_yaw(sequence, last), 360);
            last = shot;
        }
    return sweep;
}

/* If the base row is a full ring, the new row may start at any yaw. Otherwise it runs from one end
 * of the base row to the other. */
static void consider_yaws(const Sequence *sequence, const PlacedRow *base, Row row, double weight,
                          Row *best) {
    const double sweep = sweep_of(sequence, base), start = shot_yaw(sequence, base->first);
    const bool ring = fabs(sweep) * (base->count + 0.5) > 360.0 * (base->count - 1);
    for (int direction = 1; direction >= -1; direction -= 2)
        for (int turn = 0; turn < (ring ? YAW_STEPS : 1); turn++) {
            row.step =
                direction * (ring ? copysign(360.0 / row.count, sweep) : sweep / (row.count - 1));
            row.yaw = start + 360.0 * turn / YAW_STEPS + (direction < 0 ? sweep : 0);
            consider(sequence, row, turn ? weight : REGULAR_ROW_FACTOR * weight, best);
        }
}

/* The rows of a full sphere are usually symmetric about the horizon. */
static void consider_side(const Sequence *sequence, int first, int length, int side, Row *best) {
    const PlacedRow base = outermost_row(sequence, side);
    if (base.count < 2 || !shots_are_alike(sequence, first, base.first))
        return;
    const PlacedRow mirror = row_beyond(sequence, -side * fabs(base.pitch), -side);
    const double step = shot_row_step(sequence, base.first);
    const bool mirrored = mirror.count && fabs(mirror.pitch + base.pitch) < 1.25 * step;
    const double pitch = mirrored ? -mirror.pitch : base.pitch + side * step;
    for (int count = 2; count <= MIN(length, base.count + 1); count++) {
        const bool usual = count == base.count || (mirrored && count == mirror.count);
        if (fabs(pitch) > MAX_ROW_PITCH || (!usual && count < length - POLES))
            continue;
        for (int end = 0; end <= (count < length); end++)
            consider_yaws(sequence, &base,
                          (Row){first + end * (length - count), count, base.first, .pitch = pitch},
                          usual ? REGULAR_ROW_FACTOR : 1, best);
    }
}

bool plain_row_place(Sequence *sequence, int first, int length) {
    Row best = {.error = MAX_SHADING_ERROR};
    consider_side(sequence, first, length, 1, &best);
    consider_side(sequence, first, length, -1, &best);
    bool placed = false;
    for (int i = 0; i < best.count; i++)
        placed |=
            shot_try(sequence, best.first + i, best.like, best.yaw + i * best.step, best.pitch);
    return placed;
}
