#include "job/following.h"

#include "base/rotation.h"
#include "job/gyro_check.h"
#include "job/job.h"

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

WeftStatus following_open(Following *following, WeftJob *job, bool locks, bool levels,
                          WeftError *error) {
    const Sensor *sensor = &job->aim.sensor;
    *following = (Following){.job = job, .locks = locks, .levels = levels};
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
    following->has_start = levels && job->inputs.seekable && !sensor->log.force_count;
    following->start_index = llround(job->settings.params.start / inputs_span(&job->inputs).period);
    return following->has_start ? level_sight_start(job, &following->start, error) : WEFT_OK;
}

void following_close(Following *following) {
    tracking_close(&following->tracking);
    proxy_close(&following->sighting);
}

void following_restart(Following *following) {
    following->has_frame = false;
    tracking_interrupt(&following->tracking);
}

/* Until a stream's gyro has been checked, its clock and its axes are in doubt. */
static bool trusts_gravity(const Following *following) {
    const WeftTelemetry *log = &following->job->aim.sensor.log;
    return log->force_count > 1 && (!log->rate_count || following->verdict == GYRO_FITS);
}

static WeftStatus start_following(Following *following, double time, WeftError *error) {
    WeftJob *job = following->job;
    Up up = UNKNOWN_UP;
    if (following->has_start && job->position.frame.index == following->start_index) {
        up = following->start;
    } else if (following->levels) {
        up = level_by_gravity(job, time - 0.5, time + (job->inputs.seekable ? 0.5 : 0.01));
        TRY(level_by_verticals(job, &following->sighting, job->position.images, &up, error));
    }
    if (following->levels && isinf(up.error) && !following->has_warned_of_level) {
        level_warn_unsettled(job);
        following->has_warned_of_level = true;
    }
    following->follower =
        follower_start(following->locks, following->levels, isinf(up.error) ? NULL : up.direction);
    following->time = time;
    following->sighting_time = following->check_time = time;
    following->has_lost_level = false;
    following->has_frame = true;
    return WEFT_OK;
}

static WeftStatus keep_level(Following *following, double time, WeftError *error) {
    WeftJob *job = following->job;
    Follower *follower = &following->follower;
    if (trusts_gravity(following)) {
        const Force force = gyro_force(&job->aim.sensor.gyro, following->time, time);
        double up[3] = {0};
        vector_add(up, 1 / GRAVITY, force.mean);
        if (force.count)
            follower_see_up(follower, up, 1);
        return WEFT_OK;
    }
    if (time - following->sighting_time < SIGHTING_SECONDS)
        return WEFT_OK;
    following->sighting_time = time;
    const double doubt = follower->knows_up && !following->has_lost_level ? DRIFT : INFINITY;
    Up up = {.error = doubt};
    matrix_undo(&follower->attitude, follower->up, up.direction);
    vector_normalize(up.direction);
    TRY(level_by_verticals(job, &following->sighting, job->position.images, &up, error));
    if (up.error < doubt) {
        follower_see_up(follower, up.direction, isinf(doubt) ? 1 : 0.5);
        following->has_lost_level = false;
    }
    return WEFT_OK;
}

static void note_loss(Following *following, double time) {
    WeftJob *job = following->job;
    following->has_lost_level = true;
    if (time - following->tracking.found_time > PATIENCE && !following->has_warned_of_loss) {
        log_line(
            &job->log, WEFT_LOG_WARNING,
            "%s: at %.1f s the pictures have too little detail to follow, so it is not steadied "
            "there, nor wherever else that is so",
            job->info.name, job->position.frame.time);
        following->has_warned_of_loss = true;
    }
}

static WeftStatus check_stream(Following *following, double time, WeftError *error) {
    if (time - following->check_time < CHECK_SECONDS ||
        !gyro_covers(&following->job->aim.sensor.gyro, time, time + LOOK_AHEAD))
        return WEFT_OK;
    following->check_time = time;
    return gyro_check_past(following->job, &following->tracking, &following->verdict, error);
}

/* Finds the turn since the last frame by the pictures. They show only its mean rate, which then
 * stands for the rate during the readout. Where they show nothing, an unchecked gyro is better. */
static WeftStatus track(Following *following, double time, Matrix3 *turn, Steadied *steadied,
                        WeftError *error) {
    WeftJob *job = following->job;
    const Sensor *sensor = &job->aim.sensor;
    const FrameTurn *seen;
    TRY(tracking_add(&following->tracking, job, job->position.images, time, NULL, &seen, error));
    /* A turn that spans frames for which the gyro has stood in would count them twice. */
    if (seen && (!sensor->log.rate_count || seen->from >= following->time)) {
        *turn = rotation_from_vector(seen->turn);
        const double share = sensor->log.readout_time / 2 / (seen->to - seen->from);
        vector_add(steadied->shutter, -share, seen->turn);
        vector_add(steadied->shutter + 3, share, seen->turn);
    } else if (sensor->log.rate_count) {
        *turn = gyro_turn(&sensor->gyro, following->time, time);
    } else if (time > following->time) {
        note_loss(following, time);
    }
    return sensor->log.rate_count ? check_stream(following, time, error) : WEFT_OK;
}

WeftStatus following_step(Following *following, double time, Steadied *steadied, WeftError *error) {
    const Gyro *gyro = &following->job->aim.sensor.gyro;
    if (!following->has_frame)
        TRY(start_following(following, time, error));
    time = fmax(time, following->time);
    Matrix3 turn = IDENTITY;
    if (following->verdict == GYRO_FITS && !gyro_covers(gyro, following->time, time + LOOK_AHEAD))
        following->verdict = GYRO_UNCHECKED;
    if (following->verdict == GYRO_FITS) {
        turn = gyro_turn(gyro, following->time, time);
        gyro_shutter(gyro, time, steadied->shutter);
        tracking_interrupt(&following->tracking);
    } else {
        TRY(track(following, time, &turn, steadied, error));
    }
    follower_step(&following->follower, &turn, time - following->time);
    if (following->levels)
        TRY(keep_level(following, time, error));
    following->time = time;
    steadied->to_world = follower_to_world(&following->follower);
    return WEFT_OK;
}
