#include "media/timeline_input.h"

#include "base/util.h"
#include "media/clock.h"
#include "media/report.h"

#include <math.h>

/* A warning is given when a frame is repeated for this long past its own end. */
#define GAP_SECONDS 0.5

/* A warning is given once this many frames have been dropped, beyond one in ten steps. */
#define MAX_DROPPED 10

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

WeftStatus timeline_input_advance(TimelineInput *input, double time, WeftError *error) {
    if (!input->prefetcher)
        return report_stored(&input->failure, error);
    return input->source->info.live ? advance_live(input, time, error)
                                    : advance_file(input, time, error);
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

void timeline_input_warn(TimelineInput *input, double time, WeftRate rate) {
    const Source *source = input->source;
    warn_of_drops(input, time, rate);
    const double end = MAX(input->current->time + input->current->duration, input->end);
    const bool is_frozen = input->prefetcher && (input->ended || time > end + GAP_SECONDS);
    if (is_frozen && !input->is_frozen)
        SOURCE_WARN(source, "%s at %.3f s; keeping its last frame",
                    input->ended        ? "ends early"
                    : source->info.live ? "stalled"
                                        : "has a gap",
                    end);
    else if (!is_frozen && input->is_frozen && source->info.live)
        SOURCE_WARN(source, "is back at %.3f s", time);
    input->is_frozen = is_frozen;
}
