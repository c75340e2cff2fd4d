#include "job/stabiliser.h"

#include "base/rotation.h"
#include "job/gyro_check.h"
#include "job/gyro_gaps.h"
#include "job/job.h"
#include "job/level.h"
#include "motion/attitude.h"
#include "motion/follower.h"

#include <stdlib.h>

/* Seconds between looks at the verticals, and between checks of a stream's gyro. */
#define SIGHTING_SECONDS 4.0
#define CHECK_SECONDS 1.5
/* How many degrees a level that is followed by the pictures may have drifted between two looks. */
#define DRIFT 2.5
/* The pictures take over this many seconds before a gap in a stream's log, to have a first frame.
 */
#define LOOK_AHEAD 0.05
/* Pictures that cannot be followed for this many seconds are reported. */
#define PATIENCE 0.5

struct Stabiliser {
    WeftJob *job;
    bool locks, levels;
    Attitude attitude; /* It has knots if the recording is steadied as a whole. */

    /* The rest is for frames that are followed as they come. */
    bool has_frame, has_warned_of_level, has_warned_of_loss;
    bool has_start; /* The level of the job's first frame has been sought ahead. */
    int64_t start_index;
    Up start;
    GyroVerdict verdict;
    double time, sighting_time, check_time;
    bool has_lost_level; /* The pictures have jumped since the last look at the verticals. */
    Tracking tracking;
    Proxy sighting;
    Follower follower;

    /* What was found for the frames from `first` on, so that a seek among them keeps the heading.
     */
    Steadied *history;
    int64_t first, count, capacity;
    bool has_sought;
};

static WeftStatus steady_recording(Stabiliser *stabiliser, WeftError *error) {
    WeftJob *job = stabiliser->job;
    const Sensor *sensor = &job->aim.sensor;
    const Span span = inputs_span(&job->inputs);
    Sightings sightings = {.ups = {{span.origin, {0, -1, 0}}}, .count = 1};
    AttitudeParams params = {.start = span.origin,
                             .end = span.end > span.start ? span.origin + span.end - span.start
                                                          : INFINITY,
                             .locks = stabiliser->locks,
                             .up = UP_BY_READINGS,
                             .readings = sightings.ups};
    if (!stabiliser->levels) {
        params.up = stabiliser->locks ? UP_BY_READINGS : UP_OF_RIG;
    } else if (sensor->log.force_count) {
        params.up = UP_BY_GRAVITY;
    } else {
        TRY(level_sight(job, UNKNOWN_UP, &sightings, error));
        if (!sightings.count) {
            level_warn_unsettled(job);
            params.up = UP_OF_RIG_AT_LARGE;
        }
    }
    params.reading_count = sightings.count;
    TRY(name_failure(sensor->name,
                     attitude_find(&stabiliser->attitude, &sensor->gyro, &params, error), error));
    if (stabiliser->levels && params.up != UP_OF_RIG_AT_LARGE)
        log_line(&job->log, WEFT_LOG_INFO, "%s: levelled by %.1f degrees at its start, by %s",
                 job->info.name,
                 DEGREES(exact_acos(attitude_at(&stabiliser->attitude, span.origin).rows[1][1])),
                 params.up == UP_BY_GRAVITY ? "gravity" : "the scene's verticals");
    return WEFT_OK;
}

WeftStatus stabiliser_create(WeftJob *job, bool locks, bool levels, Stabiliser **result,
                             WeftError *error) {
    Stabiliser *stabiliser = *result = calloc(1, sizeof *stabiliser);
    if (!stabiliser)
        return FAIL_MEMORY(error);
    stabiliser->job = job;
    stabiliser->locks = locks;
    stabiliser->levels = levels;
    const Sensor *sensor = &job->aim.sensor;
    if (job->inputs.seekable)
        TRY(gyro_check_recording(job, levels, error));
    if (job->inputs.seekable && sensor->log.rate_count)
        TRY(gyro_gaps_bridge(job, error));
    if (job->inputs.seekable && sensor->log.rate_count)
        return steady_recording(stabiliser, error);
    if (sensor->log.rate_count)
        log_line(&job->log, WEFT_LOG_INFO,
                 "%s: the input cannot be read ahead, so the pictures steady it until their motion "
                 "has confirmed this gyro",
                 sensor->name);
    if (job->settings.params.start > 0)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: it is steadied %s, so the heading starts afresh at %g s, and this part will "
                 "not join the one before",
                 job->info.name, sensor->log.rate_count ? "as it is read" : "by its pictures alone",
                 job->settings.params.start);
    stabiliser->has_start = levels && job->inputs.seekable && !sensor->log.force_count;
    stabiliser->start_index =
        llround(job->settings.params.start / inputs_span(&job->inputs).period);
    return stabiliser->has_start ? level_sight_start(job, &stabiliser->start, error) : WEFT_OK;
}

void stabiliser_destroy(Stabiliser *stabiliser) {
    if (!stabiliser)
        return;
    free(stabiliser->attitude.knots);
    free(stabiliser->history);
    tracking_close(&stabiliser->tracking);
    proxy_close(&stabiliser->sighting);
    free(stabiliser);
}

void stabiliser_note_seek(Stabiliser *stabiliser) {
    if (stabiliser)
        stabiliser->has_sought = true;
}

bool stabiliser_needs_past(const Stabiliser *stabiliser) {
    return !stabiliser->attitude.knots;
}

/* Until a stream's gyro has been checked, its clock and its axes are in doubt. */
static bool trusts_gravity(const Stabiliser *stabiliser) {
    const WeftTelemetry *log = &stabiliser->job->aim.sensor.log;
    return log->force_count > 1 && (!log->rate_count || stabiliser->verdict == GYRO_FITS);
}

static WeftStatus start_following(Stabiliser *stabiliser, double time, WeftError *error) {
    WeftJob *job = stabiliser->job;
    Up up = UNKNOWN_UP;
    if (stabiliser->has_start && job->position.frame.index == stabiliser->start_index) {
        up = stabiliser->start;
    } else if (stabiliser->levels) {
        up = level_by_gravity(job, time - 0.5, time + (job->inputs.seekable ? 0.5 : 0.01));
        TRY(level_by_verticals(job, &stabiliser->sighting, job->position.images, &up, error));
    }
    if (stabiliser->levels && isinf(up.error) && !stabiliser->has_warned_of_level) {
        level_warn_unsettled(job);
        stabiliser->has_warned_of_level = true;
    }
    stabiliser->follower = follower_start(stabiliser->locks, stabiliser->levels,
                                          isinf(up.error) ? NULL : up.direction);
    stabiliser->time = time;
    stabiliser->sighting_time = stabiliser->check_time = time;
    stabiliser->has_lost_level = false;
    stabiliser->has_frame = true;
    return WEFT_OK;
}

static WeftStatus keep_level(Stabiliser *stabiliser, double time, WeftError *error) {
    WeftJob *job = stabiliser->job;
    Follower *follower = &stabiliser->follower;
    if (trusts_gravity(stabiliser)) {
        const Force force = gyro_force(&job->aim.sensor.gyro, stabiliser->time, time);
        double up[3] = {0};
        vector_add(up, 1 / GRAVITY, force.mean);
        if (force.count)
            follower_see_up(follower, up, 1);
        return WEFT_OK;
    }
    if (time - stabiliser->sighting_time < SIGHTING_SECONDS)
        return WEFT_OK;
    stabiliser->sighting_time = time;
    const double doubt = follower->knows_up && !stabiliser->has_lost_level ? DRIFT : INFINITY;
    Up up = {.error = doubt};
    matrix_undo(&follower->attitude, follower->up, up.direction);
    vector_normalize(up.direction);
    TRY(level_by_verticals(job, &stabiliser->sighting, job->position.images, &up, error));
    if (up.error < doubt) {
        follower_see_up(follower, up.direction, isinf(doubt) ? 1 : 0.5);
        stabiliser->has_lost_level = false;
    }
    return WEFT_OK;
}

static void note_loss(Stabiliser *stabiliser, double time) {
    WeftJob *job = stabiliser->job;
    stabiliser->has_lost_level = true;
    if (time - stabiliser->tracking.found_time > PATIENCE && !stabiliser->has_warned_of_loss) {
        log_line(
            &job->log, WEFT_LOG_WARNING,
            "%s: at %.1f s the pictures have too little detail to follow, so it is not steadied "
            "there, nor wherever else that is so",
            job->info.name, job->position.frame.time);
        stabiliser->has_warned_of_loss = true;
    }
}

static WeftStatus check_stream(Stabiliser *stabiliser, double time, WeftError *error) {
    if (time - stabiliser->check_time < CHECK_SECONDS ||
        !gyro_covers(&stabiliser->job->aim.sensor.gyro, time, time + LOOK_AHEAD))
        return WEFT_OK;
    stabiliser->check_time = time;
    return gyro_check_past(stabiliser->job, &stabiliser->tracking, &stabiliser->verdict, error);
}

/* Finds the turn since the last frame by the pictures. They show only its mean rate, which then
 * stands for the rate during the readout. Where they show nothing, an unchecked gyro is better. */
static WeftStatus track(Stabiliser *stabiliser, double time, Matrix3 *turn, Steadied *steadied,
                        WeftError *error) {
    WeftJob *job = stabiliser->job;
    const Sensor *sensor = &job->aim.sensor;
    const FrameTurn *seen;
    TRY(tracking_add(&stabiliser->tracking, job, job->position.images, time, NULL, &seen, error));
    /* A turn that spans frames for which the gyro has stood in would count them twice. */
    if (seen && (!sensor->log.rate_count || seen->from >= stabiliser->time)) {
        *turn = rotation_from_vector(seen->turn);
        const double share = sensor->log.readout_time / 2 / (seen->to - seen->from);
        vector_add(steadied->shutter, -share, seen->turn);
        vector_add(steadied->shutter + 3, share, seen->turn);
    } else if (sensor->log.rate_count) {
        *turn = gyro_turn(&sensor->gyro, stabiliser->time, time);
    } else if (time > stabiliser->time) {
        note_loss(stabiliser, time);
    }
    return sensor->log.rate_count ? check_stream(stabiliser, time, error) : WEFT_OK;
}

static WeftStatus follow(Stabiliser *stabiliser, double time, Steadied *steadied,
                         WeftError *error) {
    const Gyro *gyro = &stabiliser->job->aim.sensor.gyro;
    if (!stabiliser->has_frame)
        TRY(start_following(stabiliser, time, error));
    time = fmax(time, stabiliser->time);
    Matrix3 turn = IDENTITY;
    if (stabiliser->verdict == GYRO_FITS && !gyro_covers(gyro, stabiliser->time, time + LOOK_AHEAD))
        stabiliser->verdict = GYRO_UNCHECKED;
    if (stabiliser->verdict == GYRO_FITS) {
        turn = gyro_turn(gyro, stabiliser->time, time);
        gyro_shutter(gyro, time, steadied->shutter);
        tracking_interrupt(&stabiliser->tracking);
    } else {
        TRY(track(stabiliser, time, &turn, steadied, error));
    }
    follower_step(&stabiliser->follower, &turn, time - stabiliser->time);
    if (stabiliser->levels)
        TRY(keep_level(stabiliser, time, error));
    stabiliser->time = time;
    steadied->to_world = follower_to_world(&stabiliser->follower);
    return WEFT_OK;
}

static WeftStatus remember(Stabiliser *stabiliser, const Steadied *steadied, WeftError *error) {
    if (stabiliser->count == stabiliser->capacity) {
        const int64_t capacity = 2 * stabiliser->capacity + 256;
        Steadied *grown = realloc(stabiliser->history, (size_t)capacity * sizeof *grown);
        if (!grown)
            return FAIL_MEMORY(error);
        stabiliser->history = grown;
        stabiliser->capacity = capacity;
    }
    stabiliser->history[stabiliser->count++] = *steadied;
    return WEFT_OK;
}

/* The follower waits at the last frame that it saw, and goes on if the next one comes again. */
static WeftStatus recall_or_follow(Stabiliser *stabiliser, double time, Steadied *steadied,
                                   WeftError *error) {
    const WeftJob *job = stabiliser->job;
    const int64_t index = job->position.frame.index, place = index - stabiliser->first;
    if (place >= 0 && place < stabiliser->count) {
        *steadied = stabiliser->history[place];
        return WEFT_OK;
    }
    if (!stabiliser->has_frame || (stabiliser->has_sought && place != stabiliser->count)) {
        stabiliser->has_frame = false;
        tracking_interrupt(&stabiliser->tracking);
        stabiliser->first = index;
        stabiliser->count = 0;
    }
    stabiliser->has_sought = false;
    TRY(follow(stabiliser, time, steadied, error));
    return job->inputs.seekable && index == stabiliser->first + stabiliser->count
               ? remember(stabiliser, steadied, error)
               : WEFT_OK;
}

WeftStatus stabiliser_step(Stabiliser *stabiliser, Steadied *steadied, WeftError *error) {
    const WeftJob *job = stabiliser->job;
    const Sensor *sensor = &job->aim.sensor;
    const double time = inputs_time(&job->inputs, job->inputs.timeline);
    *steadied = (Steadied){.rolls = sensor->log.readout_time > 0};
    if (!stabiliser->attitude.knots)
        return recall_or_follow(stabiliser, time, steadied, error);
    steadied->to_world = attitude_at(&stabiliser->attitude, time);
    gyro_shutter(&sensor->gyro, time, steadied->shutter);
    return WEFT_OK;
}
