#include "job/gyro_gaps.h"

#include "job/excerpt.h"
#include "job/job.h"
#include "job/tracking.h"

#include <stdlib.h>

/* Each gap is read ahead of the run, so only this many are, and only this many seconds in all. */
enum { MOST_GAPS = 32, MOST_SECONDS = 30 };

typedef struct Gap {
    double from, to; /* the video's times of the frames before it and after it */
} Gap;

typedef struct Gaps {
    Gap list[MOST_GAPS];
    int count; /* It may be more than the list holds. */
    double frames;
} Gaps;

/* A log may end up to a frame before the last one, since a file's duration is not exact. */
static Gaps find_gaps(const Gyro *gyro, const Span *span) {
    const double frames = round((span->end - span->start) / span->period) - 2;
    Gaps gaps = {0};
    bool was_covered = true;
    for (int64_t frame = 0; (double)frame < frames && gaps.count <= MOST_GAPS &&
                            gaps.frames * span->period <= MOST_SECONDS;
         frame++) {
        const double from = span->origin + (double)frame * span->period, to = from + span->period;
        /* Nor does it matter if a log starts within the first frame's exposure. */
        const bool is_covered = gyro_covers(gyro, frame ? from : to - span->period / 2, to);
        if (!is_covered && was_covered && ++gaps.count <= MOST_GAPS)
            gaps.list[gaps.count - 1].from = from;
        if (!is_covered && gaps.count <= MOST_GAPS)
            gaps.list[gaps.count - 1].to = to;
        gaps.frames += !is_covered;
        was_covered = is_covered;
    }
    return gaps;
}

typedef struct Bridging {
    WeftJob *job;
    Tracking tracking;
    int count, room;
} Bridging;

static WeftStatus add_bridge(void *user, const WeftImage *frames, double time, WeftError *error) {
    Bridging *bridging = user;
    FrameTurn *bridges = bridging->job->aim.sensor.bridges;
    const FrameTurn *turn;
    TRY(tracking_add(&bridging->tracking, bridging->job, frames, time, NULL, &turn, error));
    if (turn && bridging->count < bridging->room &&
        (!bridging->count || bridges[bridging->count - 1].to <= turn->from))
        bridges[bridging->count++] = *turn;
    return WEFT_OK;
}

static WeftStatus bridge(WeftJob *job, const Gaps *gaps, const Span *span, WeftError *error) {
    Sensor *sensor = &job->aim.sensor;
    Bridging bridging = {job, .room = (int)gaps->frames + gaps->count};
    if (!(sensor->bridges = malloc((size_t)bridging.room * sizeof *sensor->bridges)))
        return FAIL_MEMORY(error);
    WeftStatus status = WEFT_OK;
    for (const Gap *gap = gaps->list; !status && gap < gaps->list + gaps->count; gap++) {
        tracking_interrupt(&bridging.tracking);
        status = excerpt_read(job, gap->from - span->origin,
                              (int)lround((gap->to - gap->from) / span->period) + 2, add_bridge,
                              &bridging, error);
    }
    tracking_close(&bridging.tracking);
    sensor->gyro.bridges = sensor->bridges;
    sensor->gyro.bridge_count = bridging.count;
    return status;
}

WeftStatus gyro_gaps_bridge(WeftJob *job, WeftError *error) {
    Sensor *sensor = &job->aim.sensor;
    const Span span = inputs_span(&job->inputs);
    const Gaps gaps = find_gaps(&sensor->gyro, &span);
    if (!gaps.count)
        return WEFT_OK;
    const bool can_bridge = gaps.count <= MOST_GAPS && gaps.frames * span.period <= MOST_SECONDS;
    log_line(
        &job->log, WEFT_LOG_WARNING, "%s: its gyro lacks readings from %.2f to %.2f s%s, so %s",
        sensor->name, gaps.list->from - span.origin, gaps.list->to - span.origin,
        gaps.count > 1 || !can_bridge ? " and later" : "",
        can_bridge ? "the pictures' motion stands in there" : "the pictures are used throughout");
    if (can_bridge)
        return bridge(job, &gaps, &span, error);
    sensor->log.rate_count = 0;
    return WEFT_OK;
}
