#include "job/gyro_check.h"

#include "base/rotation.h"
#include "job/excerpt.h"
#include "job/job.h"
#include "job/level.h"

#include <stdlib.h>

/* A recording gets an excerpt for each FRAMES_FOR_EXCERPT that it has begun, so that checking takes
 * a small part of the time of stitching it. */
enum { EXCERPT_FRAMES = 46, MOST_EXCERPTS = 3, FRAMES_FOR_EXCERPT = 300, CANDIDATES = 16 };

/* Axes that differ by more than this many degrees are other axes, and not a sensor's small skew. */
#define OTHER_AXES 20

/* Shake fixes the clock and the axes. Very fast turns count against it, since they blur. */
static double liveliness(const Gyro *gyro, double start, double period) {
    const double fast = RADIANS(150) * period, enough = RADIANS(1);
    double sum = 0, before[3] = {0};
    for (int frame = 0; frame < EXCERPT_FRAMES; frame++) {
        const Matrix3 turn = gyro_turn(gyro, start + frame * period, start + (frame + 1) * period);
        double vector[3];
        rotation_to_vector(&turn, vector);
        vector_add(before, -1, vector);
        sum += vector_dot(vector, vector) > fast * fast ? -enough
               : frame ? fmin(sqrt(vector_dot(before, before)), enough)
                       : 0;
        vector_set(before, vector[0], vector[1], vector[2]);
    }
    return sum;
}

/* Returns the job's time at which the excerpt of one part of the recording starts. An earlier one
 * is preferred, since it may need no seek. */
static double choose_start(const Gyro *gyro, const Span *span, int part, int parts) {
    const double length = (span->end - span->start) / parts;
    const double room = fmax(length - EXCERPT_FRAMES * span->period, 0);
    double best = 0, most = 0;
    for (int candidate = 0; candidate < CANDIDATES; candidate++) {
        const double start = part * length + room * candidate / CANDIDATES;
        const double score = liveliness(gyro, span->origin + start, span->period);
        if (!candidate || score > most + fabs(most) / 2) {
            most = score;
            best = start;
        }
    }
    return best;
}

typedef struct Check {
    WeftJob *job;
    Tracking tracking;
} Check;

static WeftStatus track(void *user, const WeftImage *frames, double time, WeftError *error) {
    Check *check = user;
    const FrameTurn *turn;
    return tracking_add(&check->tracking, check->job, frames, time, &check->job->aim.sensor.gyro,
                        &turn, error);
}

static WeftStatus fit(WeftJob *job, const Tracking *tracking, GyroVerdict *verdict,
                      WeftError *error) {
    return gyro_fit(&job->aim.sensor.gyro, tracking->turns, tracking->turn_count,
                    !isnan(job->settings.params.motion_offset), verdict, error);
}

static WeftStatus fit_excerpts(Check *check, const Gyro *claimed, GyroVerdict *verdict,
                               WeftError *error) {
    WeftJob *job = check->job;
    const Span span = inputs_span(&job->inputs);
    const double frames = fmax((span.end - span.start) / span.period, 1);
    const int parts = (int)fmin(ceil(frames / FRAMES_FOR_EXCERPT), MOST_EXCERPTS);
    check->tracking.turn_count = 0;
    for (int part = 0; part < parts; part++) {
        log_stage(&job->log, WEFT_JOB_STAGE_READING, (double)part / parts);
        tracking_interrupt(&check->tracking);
        TRY(excerpt_read(job, choose_start(claimed, &span, part, parts), EXCERPT_FRAMES, track,
                         check, error));
    }
    return fit(job, &check->tracking, verdict, error);
}

static bool has_other_axes(const Gyro *found, const Gyro *claimed) {
    bool differs = false;
    for (int row = 0; row < 3; row++)
        differs |=
            vector_angle(found->to_rig.rows[row], claimed->to_rig.rows[row]) > RADIANS(OTHER_AXES);
    return differs;
}

/* A gyro that does not fit may have the wrong axes or clock, and then so has its gravity. */
static void conclude(WeftJob *job, const Gyro *claimed, GyroVerdict verdict) {
    Sensor *sensor = &job->aim.sensor;
    const Gyro *gyro = &sensor->gyro;
    if (verdict == GYRO_MISFITS)
        log_line(
            &job->log, WEFT_LOG_WARNING,
            "%s: its gyro does not fit the pictures' motion in any axes%s, so the pictures are "
            "used instead; the camera may have steadied them already%s",
            sensor->name, isnan(job->settings.params.motion_offset) ? "" : " at that offset",
            sensor->file.is_in_rig_axes ? ", or the log may not be in seconds and radians" : "");
    else if (verdict == GYRO_UNCHECKED)
        log_line(
            &job->log, WEFT_LOG_INFO,
            "%s: the pictures show too little motion to check its gyro, which is used as it is",
            sensor->name);
    else
        log_line(&job->log, WEFT_LOG_INFO,
                 "%s: its gyro fits the pictures%s, with an offset of %.4f s and a bias of %.2f "
                 "degrees a second",
                 sensor->name, has_other_axes(gyro, claimed) ? " in other axes than it claims" : "",
                 gyro->offset, DEGREES(sqrt(vector_dot(gyro->bias, gyro->bias))));
    if (verdict == GYRO_MISFITS) {
        sensor->log.rate_count = sensor->log.force_count = 0;
        sensor->log.readout_time = 0;
    }
}

static WeftStatus check_excerpts(WeftJob *job, GyroVerdict *verdict, WeftError *error) {
    const Gyro *gyro = &job->aim.sensor.gyro, claimed = *gyro;
    Check *check = calloc(1, sizeof *check);
    if (!check)
        return FAIL_MEMORY(error);
    check->job = job;
    WeftStatus status = fit_excerpts(check, &claimed, verdict, error);
    /* The excerpts' rolling shutter was undone by the gyro, and so wrongly if that was far out. */
    if (!status && gyro->log->readout_time > 0 &&
        (has_other_axes(gyro, &claimed) || fabs(gyro->offset - claimed.offset) > 0.005))
        status = fit_excerpts(check, &claimed, verdict, error);
    tracking_close(&check->tracking);
    free(check);
    if (!status)
        conclude(job, &claimed, *verdict);
    return status;
}

WeftStatus gyro_check_recording(WeftJob *job, bool levels, WeftError *error) {
    const Gyro claimed = job->aim.sensor.gyro;
    GyroVerdict verdict = GYRO_UNCHECKED;
    if (!job->aim.sensor.log.rate_count)
        return WEFT_OK;
    TRY(check_excerpts(job, &verdict, error));
    const bool is_confirmed =
        verdict == GYRO_FITS && !has_other_axes(&job->aim.sensor.gyro, &claimed);
    return levels ? level_check_gravity(job, is_confirmed, error) : WEFT_OK;
}

WeftStatus gyro_check_past(WeftJob *job, const Tracking *tracking, GyroVerdict *verdict,
                           WeftError *error) {
    const Gyro claimed = job->aim.sensor.gyro;
    TRY(fit(job, tracking, verdict, error));
    if (*verdict != GYRO_UNCHECKED)
        conclude(job, &claimed, *verdict);
    return WEFT_OK;
}
