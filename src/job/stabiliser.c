#include "job/stabiliser.h"

#include "job/following.h"
#include "job/gyro_check.h"
#include "job/gyro_gaps.h"
#include "job/job.h"
#include "job/level.h"
#include "motion/attitude.h"

#include <stdlib.h>

struct Stabiliser {
    WeftJob *job;
    Attitude attitude; /* It has knots if the recording is steadied as a whole. */

    Following following; /* This serves otherwise. */
    /* What was found for the frames from `first` on, so that a seek among them keeps the heading.
     */
    Steadied *history;
    int64_t first, count, capacity;
    bool has_sought;
};

static WeftStatus steady_recording(Stabiliser *stabiliser, bool locks, bool levels,
                                   WeftError *error) {
    WeftJob *job = stabiliser->job;
    const Sensor *sensor = &job->aim.sensor;
    const Span span = inputs_span(&job->inputs);
    Sightings sightings = {.ups = {{span.origin, {0, -1, 0}}}, .count = 1};
    AttitudeParams params = {.start = span.origin,
                             .end = span.end > span.start ? span.origin + span.end - span.start
                                                          : INFINITY,
                             .locks = locks,
                             .up = UP_BY_READINGS,
                             .readings = sightings.ups};
    if (!levels) {
        params.up = locks ? UP_BY_READINGS : UP_OF_RIG;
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
    if (levels && params.up != UP_OF_RIG_AT_LARGE)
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
    const Sensor *sensor = &job->aim.sensor;
    if (job->inputs.seekable)
        TRY(gyro_check_recording(job, levels, error));
    if (job->inputs.seekable && sensor->log.rate_count)
        TRY(gyro_gaps_bridge(job, error));
    if (job->inputs.seekable && sensor->log.rate_count)
        return steady_recording(stabiliser, locks, levels, error);
    return following_open(&stabiliser->following, job, locks, levels, error);
}

void stabiliser_destroy(Stabiliser *stabiliser) {
    if (!stabiliser)
        return;
    free(stabiliser->attitude.knots);
    free(stabiliser->history);
    following_close(&stabiliser->following);
    free(stabiliser);
}

void stabiliser_note_seek(Stabiliser *stabiliser) {
    if (stabiliser)
        stabiliser->has_sought = true;
}

bool stabiliser_needs_past(const Stabiliser *stabiliser) {
    return !stabiliser->attitude.knots;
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
    if (!stabiliser->following.has_frame ||
        (stabiliser->has_sought && place != stabiliser->count)) {
        following_restart(&stabiliser->following);
        stabiliser->first = index;
        stabiliser->count = 0;
    }
    stabiliser->has_sought = false;
    TRY(following_step(&stabiliser->following, time, steadied, error));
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
