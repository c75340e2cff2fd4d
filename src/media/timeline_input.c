#include "media/timeline_input.h"

#include "base/util.h"
#include "media/clock.h"
#include "media/report.h"

#include <assert.h>
#include <math.h>

/* A warning is given when a frame is repeated for this long past its own end. */
#define GAP_SECONDS 0.5

/* A warning is given once this many frames have been dropped, beyond one in ten steps. */
#define MAX_DROPPED 10

/* An input whose frames come at long intervals is given twice the longest of those, lest it come
 * and go. An interval counts for at most this long, and fades with this time constant. */
#define LONGEST_WAIT 1.0
#define WAIT_MEMORY 10.0

static void set_current(TimelineInput *input, Frame *frame) {
    frame_unref(&input->current);
    input->current = frame;
}

static WeftStatus advance_file(TimelineInput *input, double time, WeftError *error) {
    const bool counts_drops = input->current;
    int taken = 0;
    const double period = rate_seconds(input->source->own_rate, 1);
    /* A frame that is exactly on time is taken without a look at the next one, which a pipe may not
     * have yet. */
    while (!input->ended && (!input->current || input->current->time < time - TIME_EPSILON)) {
        const Frame *next, *current = input->current;
        const WeftStatus status = prefetcher_peek(input->prefetcher, &next, error);
        if (!next && !current)
            return status ? status
                          : FAIL(error, WEFT_ERROR_DATA, "%s: has no frames",
                                 input->source->info.name);
        if (!next) {
            input->end = status ? current->time + current->duration
                                : source_frame_end(input->source, current);
            const bool past = time > input->end - current->duration / 2 + TIME_EPSILON;
            input->ended = past && !status;
            return past ? status : WEFT_OK;
        }
        if (current &&
            next->time - MIN(next->time - current->time, period) / 2 > time - TIME_EPSILON)
            break;
        set_current(input, prefetcher_take(input->prefetcher, INFINITY));
        input->dropped += counts_drops && taken++;
        if (input->current->time < time - period && source_is_stopped(input->source))
            return FAIL_STOPPED(error, input->source);
    }
    return WEFT_OK;
}

static WeftStatus advance_live(TimelineInput *input, double time, WeftError *error) {
    while (!input->current) {
        if (source_is_stopped(input->source))
            return FAIL_STOPPED(error, input->source);
        if (!(input->current = prefetcher_take(input->prefetcher, INFINITY)))
            clock_sleep(LIVE_POLL_SECONDS);
    }
    const double latest = time + rate_seconds(input->source->own_rate, 1) / 2;
    for (Frame *frame; (frame = prefetcher_take(input->prefetcher, latest));)
        set_current(input, frame);
    return WEFT_OK;
}

static void note_new_frame(TimelineInput *input, double time) {
    const double wait = time - input->shown_since;
    input->longest_wait =
        MAX(MIN(wait, LONGEST_WAIT), input->longest_wait * exp(-wait / WAIT_MEMORY));
    input->shown_since = time;
}

/* A live input that lags behind the clock still delivers, so its wait counts from when its frame
 * was first shown. */
static bool is_lost(const TimelineInput *input, double time) {
    const Frame *frame = input->current;
    const bool is_live = input->source->info.live;
    const double start = is_live ? MAX(frame->time, input->shown_since) : frame->time;
    const double overdue = time - MAX(start + frame->duration, input->end);
    return input->ended || overdue > MAX(input->patience, 2 * input->longest_wait) ||
           (is_live && overdue > 0 && prefetcher_is_disconnected(input->prefetcher));
}

WeftStatus timeline_input_advance(TimelineInput *input, double time, WeftError *error) {
    if (!input->prefetcher)
        return report_stored(&input->failure, error);
    const bool had_frame = input->current;
    const double before = had_frame ? input->current->time : 0;
    TRY(input->source->info.live ? advance_live(input, time, error)
                                 : advance_file(input, time, error));
    assert(input->current);
    if (!had_frame)
        input->shown_since = time;
    else if (input->current->time != before)
        note_new_frame(input, time);
    input->is_lost = input->patience > 0 && is_lost(input, time);
    return WEFT_OK;
}

bool timeline_input_is_ready(const TimelineInput *input, double time) {
    const WeftMediaInfo *info = &input->source->info;
    if (info->seekable)
        return true;
    if (info->live)
        return input->current;
    time -= TIME_EPSILON;
    return (input->current && input->current->time >= time) ||
           prefetcher_has_reached(input->prefetcher, time);
}

static void warn_of_drops(TimelineInput *input, double time, WeftRate rate) {
    const Source *source = input->source;
    const bool is_expected = source->params.forces_rate || source->info.live ||
                             rate_seconds(rate, 1) > 1.01 * rate_seconds(source->own_rate, 1);
    input->dropped = MAX(input->dropped - 0.1, 0);
    if (input->dropped < MAX_DROPPED || is_expected || input->has_reported_drops)
        return;
    input->has_reported_drops = true;
    SOURCE_WARN(
        source,
        "has more than %.4g frames a second at %.3f s, so some are dropped; give a higher rate",
        1 / rate_seconds(rate, 1), time);
}

static const char *trouble_of(const TimelineInput *input) {
    if (!input->source->info.live)
        return input->ended ? "ends early" : "has a gap";
    return input->is_lost && prefetcher_is_disconnected(input->prefetcher) ? "hung up" : "stalled";
}

void timeline_input_warn(TimelineInput *input, double time, WeftRate rate) {
    const Source *source = input->source;
    warn_of_drops(input, time, rate);
    const double end = MAX(input->current->time + input->current->duration, input->end);
    const bool excludes = input->patience > 0;
    const bool is_frozen = input->prefetcher && (input->ended || time > end + GAP_SECONDS);
    const bool is_missed = excludes ? input->is_lost : is_frozen;
    if (is_missed && !input->is_missed)
        SOURCE_WARN(source, "%s at %.3f s; %s", trouble_of(input), end,
                    !excludes      ? "keeping its last frame"
                    : input->ended ? "going on without it"
                                   : "going on without it until it is back");
    else if (!is_missed && input->is_missed && (source->info.live || excludes))
        SOURCE_WARN(source, "is back at %.3f s", time);
    input->is_missed = is_missed;
}
