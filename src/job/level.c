#include "job/level.h"

#include "job/excerpt.h"
#include "job/gyro_check.h"
#include "job/job.h"
#include "job/outputs.h"
#include "motion/horizon.h"
#include "motion/verticals.h"

/* These are standard errors in degrees: of one reading from a moving hand, of a sensor at rest, and
 * of a level that verticals could not improve. */
#define ONE_READING_ERROR 5.0
#define SENSOR_ERROR 0.3
#define GOOD_ENOUGH 1.0

enum { FEWEST_FOR_SCATTER = 8, FRAMES_APART = 12 };

/* The hand's accelerations show as scatter, and average out over the time of a stride. */
Up level_by_gravity(const WeftJob *job, double from, double to) {
    const double stride_seconds = 0.5;
    const Force force = gyro_force(&job->aim.sensor.gyro, from, to);
    Up up = {{force.mean[0], force.mean[1], force.mean[2]}, ONE_READING_ERROR};
    const double size = sqrt(vector_dot(force.mean, force.mean));
    if (!vector_normalize(up.direction))
        return UNKNOWN_UP;
    if (force.count >= FEWEST_FOR_SCATTER)
        up.error = fmin(SENSOR_ERROR +
                            DEGREES(force.scatter / size) / fmax(force.seconds / stride_seconds, 1),
                        ONE_READING_ERROR);
    return up;
}

WeftStatus level_by_verticals(const WeftJob *job, Proxy *proxy, const WeftImage *frames, Up *up,
                              WeftError *error) {
    if (up->error <= GOOD_ENOUGH)
        return WEFT_OK;
    proxy->choose_view = verticals_choose_view;
    TRY(proxy_draw(proxy, job, frames, NULL, error));
    const double down[3] = {-up->direction[0], -up->direction[1], -up->direction[2]};
    Verticals found;
    TRY(verticals_find(&proxy->view, &proxy->picture, &proxy->seen, down,
                       fmin(3 * up->error + 2, 180), &found, error));
    if (!found.is_clear)
        return WEFT_OK;
    const double own = 1 / (up->error * up->error), seen = 1 / (found.error * found.error);
    vector_set(up->direction, -own * down[0], -own * down[1], -own * down[2]);
    vector_add(up->direction, -seen, found.down);
    vector_normalize(up->direction);
    up->error = 1 / sqrt(own + seen);
    return WEFT_OK;
}

typedef struct Sighting {
    const WeftJob *job;
    Proxy proxy;
    Up guess;
    Sightings *found;
} Sighting;

static WeftStatus sight(void *user, const WeftImage *frames, double time, WeftError *error) {
    Sighting *sighting = user;
    Sightings *found = sighting->found;
    Up up = sighting->guess;
    TRY(level_by_verticals(sighting->job, &sighting->proxy, frames, &up, error));
    if (up.error < sighting->guess.error) {
        found->ups[found->count] =
            (WeftReading){time, {up.direction[0], up.direction[1], up.direction[2]}};
        found->errors[found->count++] = up.error;
    }
    return WEFT_OK;
}

static WeftStatus sight_moments(WeftJob *job, const Moments *moments, Up guess,
                                Sightings *sightings, WeftError *error) {
    Sighting sighting = {job, .guess = guess, .found = sightings};
    WeftStatus status = WEFT_OK;
    sightings->count = 0;
    for (int moment = 0; !status && guess.error > GOOD_ENOUGH && moment < moments->count; moment++)
        status = excerpt_read(job, moments->times[moment], 1, sight, &sighting, error);
    proxy_close(&sighting.proxy);
    return status;
}

WeftStatus level_sight(WeftJob *job, Up guess, Sightings *sightings, WeftError *error) {
    const Span span = inputs_span(&job->inputs);
    const Moments moments = job->inputs.still || !job->inputs.seekable
                                ? (Moments){.count = 1}
                                : moments_spread(0, span.end - span.start, span.period);
    return sight_moments(job, &moments, guess, sightings, error);
}

/* A scene seldom tells up from down, and then takes the side of the guess. So the guess is the
 * sensor's if that has the rig hang, and the side counts only if the verticals lie along the guess.
 */
WeftStatus level_check_gravity(WeftJob *job, bool is_confirmed, WeftError *error) {
    const double near = exact_cos(RADIANS(30)), upright = exact_cos(RADIANS(45));
    Sensor *sensor = &job->aim.sensor;
    const double mean =
        vector_dot(level_by_gravity(job, -INFINITY, INFINITY).direction, STRAIGHT_UP);
    if (!sensor->log.force_count || (is_confirmed && mean > upright))
        return WEFT_OK;
    const Up guess = {{0, mean < -upright ? 1 : -1, 0}, INFINITY};
    Sightings sightings;
    TRY(level_sight(job, guess, &sightings, error));
    bool agrees = !sightings.count;
    for (const WeftReading *seen = sightings.ups; seen < sightings.ups + sightings.count; seen++) {
        const Up felt = level_by_gravity(job, seen->time - 0.5, seen->time + 0.5);
        const double cosine = vector_dot(felt.direction, seen->value);
        agrees |= (fabs(seen->value[1]) > upright ? cosine : fabs(cosine)) > near;
    }
    if (!agrees) {
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: its gravity is far from the scene's verticals, which are used instead; the "
                 "sensor may have other axes than it claims",
                 sensor->name);
        sensor->log.force_count = 0;
    }
    return WEFT_OK;
}

void level_warn_unsettled(WeftJob *job) {
    log_line(&job->log, WEFT_LOG_WARNING,
             "%s: no sensor gives its level, and the scene's verticals do not settle it, so it is "
             "taken to be upright; if it is not, give the level's pitch and roll",
             job->info.name);
}

/* Takes the mean of the sightings that agree with the surest. */
static Up combine(const Sightings *sightings) {
    const double agreement = RADIANS(10);
    int surest = 0;
    for (int index = 1; index < sightings->count; index++)
        surest = sightings->errors[index] < sightings->errors[surest] ? index : surest;
    Up up = {.error = sightings->errors[surest]};
    for (int index = 0; index < sightings->count; index++)
        if (vector_angle(sightings->ups[index].value, sightings->ups[surest].value) < agreement)
            vector_add(up.direction, 1 / (sightings->errors[index] * sightings->errors[index]),
                       sightings->ups[index].value);
    vector_normalize(up.direction);
    return up;
}

typedef struct LookAhead {
    Sighting sighting;
    Tracking tracking;
    int frames;
    bool is_lost; /* The pictures have jumped, so that later ones say nothing of the first. */
} LookAhead;

static WeftStatus sight_ahead(void *user, const WeftImage *frames, double time, WeftError *error) {
    LookAhead *ahead = user;
    Sightings *found = ahead->sighting.found;
    const FrameTurn *turn;
    TRY(tracking_add(&ahead->tracking, ahead->sighting.job, frames, time, NULL, &turn, error));
    const int frame = ahead->frames++, count = found->count;
    ahead->is_lost |= frame && !turn;
    if (frame && frame % FRAMES_APART == 0 && !ahead->is_lost)
        TRY(sight(&ahead->sighting, frames, time, error));
    if (found->count > count)
        matrix_apply(&ahead->tracking.to_first, found->ups[count].value, found->ups[count].value);
    return WEFT_OK;
}

WeftStatus level_sight_start(WeftJob *job, Up *up, WeftError *error) {
    const double start = job->settings.params.start;
    Sightings sightings;
    TRY(sight_moments(job, &(Moments){.times = {start}, .count = 1}, UNKNOWN_UP, &sightings,
                      error));
    LookAhead ahead = {.sighting = {job, .guess = UNKNOWN_UP, .found = &sightings}};
    const WeftStatus status = sightings.count ? WEFT_OK
                                              : excerpt_read(job, start, MOMENTS * FRAMES_APART + 1,
                                                             sight_ahead, &ahead, error);
    tracking_close(&ahead.tracking);
    proxy_close(&ahead.sighting.proxy);
    *up = sightings.count ? combine(&sightings) : UNKNOWN_UP;
    return status;
}

/* One frame of a video is levelled for its own moment. */
static WeftStatus find_up(WeftJob *job, Up *up, Sightings *sightings, WeftError *error) {
    const double start = job->inputs.still ? 0 : job->settings.params.start;
    const bool is_one = job->inputs.still || outputs_hold_one_picture(job);
    const double time = inputs_span(&job->inputs).origin + start;
    *up = is_one ? level_by_gravity(job, time - 0.5, time + 0.5) : UNKNOWN_UP;
    if (isinf(up->error))
        *up = level_by_gravity(job, -INFINITY, INFINITY);
    if (!is_one)
        return level_sight(job, *up, sightings, error);
    return sight_moments(job, &(Moments){.times = {start}, .count = 1}, *up, sightings, error);
}

WeftStatus level_rig(WeftJob *job, WeftError *error) {
    Up up;
    Sightings sightings;
    if (job->aim.sensor.log.force_count && !job->inputs.still && job->inputs.seekable)
        TRY(gyro_check_recording(job, true, error));
    TRY(find_up(job, &up, &sightings, error));
    const bool has_gravity = isfinite(up.error);
    if (!has_gravity && !sightings.count) {
        level_warn_unsettled(job);
        return WEFT_OK;
    }
    const bool is_doubtful = !sightings.count && up.error >= ONE_READING_ERROR;
    if (sightings.count)
        up = combine(&sightings);
    log_line(&job->log, WEFT_LOG_INFO, "%s: levelled by %.1f degrees, by %s%s", job->info.name,
             DEGREES(vector_angle(up.direction, STRAIGHT_UP)),
             !sightings.count ? "gravity"
             : has_gravity    ? "gravity and the scene's verticals"
                              : "the scene's verticals",
             is_doubtful ? " alone, which may be some degrees out in a moving hand" : "");
    const Horizon horizon = horizon_start(&IDENTITY, up.direction);
    job->aim.level = horizon_facing(&horizon.to_level, horizon.heading);
    double yaw, pitch, roll;
    matrix_to_pose(&job->aim.level, &yaw, &pitch, &roll);
    return weft_rig_rotate(job->rig, yaw, pitch, roll, error);
}
