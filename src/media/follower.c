#include "media/follower.h"

#include "base/util.h"
#include "media/clock.h"
#include "media/report.h"

#include <math.h>

/* A frame that is held this long past its own end is worth a warning. */
#define GAP_SECONDS 0.5

static void show(Follower *follower, Frame *frame) {
    frame_drop(&follower->showing);
    follower->showing = frame;
}

static WeftStatus advance_file(Follower *follower, double time, WeftError *error) {
    const double period = rate_seconds(follower->source->info.rate, 1);
    /* A frame that is right on time needs no look at the next, which a pipe may not have yet. */
    while (!follower->ended &&
           (!follower->showing || follower->showing->time < time - TIME_EPSILON)) {
        const Frame *next, *showing = follower->showing;
        const WeftStatus status = feed_peek(follower->feed, &next, error);
        if (!next && !showing)
            return status ? status
                          : FAIL(error, WEFT_ERROR_DATA, "%s: has no frames",
                                 follower->source->info.name);
        if (!next) {
            const bool past = time > showing->time + showing->duration / 2 + TIME_EPSILON;
            follower->ended = past && !status;
            return past ? status : WEFT_OK;
        }
        if (showing &&
            next->time - MIN(next->time - showing->time, period) / 2 > time - TIME_EPSILON)
            break;
        show(follower, feed_take(follower->feed, INFINITY));
        if (follower->showing->time < time - period && source_is_stopped(follower->source))
            return FAIL_STOPPED(error, follower->source);
    }
    return WEFT_OK;
}

static WeftStatus advance_live(Follower *follower, double time, WeftError *error) {
    while (!follower->showing) {
        if (source_is_stopped(follower->source))
            return FAIL_STOPPED(error, follower->source);
        if (!(follower->showing = feed_take(follower->feed, INFINITY)))
            clock_sleep(0.001);
    }
    const double latest = time + rate_seconds(follower->source->info.rate, 1) / 2;
    for (Frame *frame; (frame = feed_take(follower->feed, latest));)
        show(follower, frame);
    return WEFT_OK;
}

WeftStatus follower_advance(Follower *follower, double time, WeftError *error) {
    if (!follower->feed)
        return report_kept(&follower->failure, error);
    return follower->source->info.live ? advance_live(follower, time, error)
                                       : advance_file(follower, time, error);
}

void follower_warn(Follower *follower, double time) {
    const Source *source = follower->source;
    const double end = follower->showing->time + follower->showing->duration;
    const bool held = follower->feed && (follower->ended || time > end + GAP_SECONDS);
    if (held && !follower->held)
        SOURCE_WARN(source, "%s at %.3f s; keeping its last frame",
                    follower->ended     ? "ends early"
                    : source->info.live ? "stalled"
                                        : "has a gap",
                    end);
    else if (!held && follower->held && source->info.live)
        SOURCE_WARN(source, "is back at %.3f s", time);
    follower->held = held;
}
