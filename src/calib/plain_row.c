/* The order says which pictures make the row, and the other rows say how high it is. One plain
 * picture's shading says little of where it looks, but that of a whole row does. */
#include "calib/plain_row.h"

#include "calib/shade.h"

enum { YAW_STEPS = 60, POLES = 2 };

#define HIGHEST_ROW 78.0 /* degrees */
#define HABIT 0.7        /* scales the misfit of a row for each way that it is like the others */
#define WORST_MISFIT 0.5

/* The placed shots at about one pitch. */
typedef struct Band {
    int count, first, last;
    double pitch;
} Band;

typedef struct Row {
    int first, count, like;
    double yaw, step, pitch, misfit;
} Row;

static Band band_at(const Sequence *sequence, double pitch) {
    Band band = {0};
    for (int shot = 0; shot < sequence->job->count; shot++)
        if (shot_is_placed(sequence, shot) && fabs(shot_pitch(sequence, shot) - pitch) < SAME_ROW) {
            band.first = band.count++ ? band.first : shot;
            band.last = shot;
            band.pitch += (shot_pitch(sequence, shot) - band.pitch) / band.count;
        }
    return band;
}

/* The nearest row beyond a pitch, upwards if `side` is 1. Its count is 0 if there is none. */
static Band band_beyond(const Sequence *sequence, double pitch, int side) {
    double nearest = HIGHEST_ROW;
    for (int shot = 0; shot < sequence->job->count; shot++)
        if (shot_is_placed(sequence, shot) &&
            side * (shot_pitch(sequence, shot) - pitch) > SAME_ROW)
            nearest = MIN(nearest, side * shot_pitch(sequence, shot));
    return nearest < HIGHEST_ROW ? band_at(sequence, side * nearest) : (Band){0};
}

static Band outermost_band(const Sequence *sequence, int side) {
    return band_beyond(sequence, side * (HIGHEST_ROW + SAME_ROW), -side);
}

/* Each picture is compared with the placed ones, and with those before it in the row. */
static void consider(const Sequence *sequence, Row row, double weight, Row *best) {
    Camera *cameras = sequence->solution->cameras, before[MAX_PICTURES];
    const int *pictures = sequence->pictures + row.first;
    Shading shading = {0};
    for (int i = 0; i < row.count; i++) {
        const Camera guess = shot_aimed(sequence, row.like, row.yaw + i * row.step, row.pitch);
        shade_compare(sequence->job, sequence->solution, pictures[i], &guess, &shading);
        before[i] = cameras[pictures[i]];
        cameras[pictures[i]] = guess;
    }
    for (int i = 0; i < row.count; i++)
        cameras[pictures[i]] = before[i];
    row.misfit = weight * shade_misfit(&shading);
    if (row.misfit < best->misfit)
        *best = row;
}

/* Degrees of yaw from the band's first shot to its last, the way that the camera went. */
static double sweep_of(const Sequence *sequence, const Band *band) {
    double sweep = 0;
    for (int shot = band->first + 1, last = band->first; shot <= band->last; shot++)
        if (shot_is_placed(sequence, shot) &&
            fabs(shot_pitch(sequence, shot) - band->pitch) < SAME_ROW) {
            sweep += remainder(shot_yaw(sequence, shot) - shot_yaw(sequence, last), 360);
            last = shot;
        }
    return sweep;
}

/* Over a ring it may start anywhere; otherwise it runs from one end of the base to the other. */
static void consider_yaws(const Sequence *sequence, const Band *base, Row row, double weight,
                          Row *best) {
    const double sweep = sweep_of(sequence, base), start = shot_yaw(sequence, base->first);
    const bool ring = fabs(sweep) * (base->count + 0.5) > 360.0 * (base->count - 1);
    for (int way = 1; way >= -1; way -= 2)
        for (int turn = 0; turn < (ring ? YAW_STEPS : 1); turn++) {
            row.step = way * (ring ? copysign(360.0 / row.count, sweep) : sweep / (row.count - 1));
            row.yaw = start + 360.0 * turn / YAW_STEPS + (way < 0 ? sweep : 0);
            consider(sequence, row, turn ? weight : HABIT * weight, best);
        }
}

/* A sphere's rows are mostly alike above and below the horizon. */
static void consider_side(const Sequence *sequence, int first, int length, int side, Row *best) {
    const Band base = outermost_band(sequence, side);
    if (base.count < 2 || !shots_are_alike(sequence, first, base.first))
        return;
    const Band mirror = band_beyond(sequence, -side * fabs(base.pitch), -side);
    const double step = shot_row_step(sequence, base.first);
    const bool mirrored = mirror.count && fabs(mirror.pitch + base.pitch) < 1.25 * step;
    const double pitch = mirrored ? -mirror.pitch : base.pitch + side * step;
    for (int count = 2; count <= MIN(length, base.count + 1); count++) {
        const bool usual = count == base.count || (mirrored && count == mirror.count);
        if (fabs(pitch) > HIGHEST_ROW || (!usual && count < length - POLES))
            continue;
        for (int end = 0; end <= (count < length); end++)
            consider_yaws(sequence, &base,
                          (Row){first + end * (length - count), count, base.first, .pitch = pitch},
                          usual ? HABIT : 1, best);
    }
}

bool plain_row_place(Sequence *sequence, int first, int length) {
    Row best = {.misfit = WORST_MISFIT};
    consider_side(sequence, first, length, 1, &best);
    consider_side(sequence, first, length, -1, &best);
    bool placed = false;
    for (int i = 0; i < best.count; i++)
        placed |=
            shot_try(sequence, best.first + i, best.like, best.yaw + i * best.step, best.pitch);
    return placed;
}
