#include "media/video/stream_clock.h"

#include "base/util.h"

#include <math.h>

/* A step forward in which no track has anything for this long is a jump, as it is to the ffmpeg
 * command. */
#define LONGEST_GAP 10.0
/* Decoding times never go back. Presentation times do, but by less than the second of these. */
#define DECODING_SLACK 0.05
#define PRESENTATION_SLACK 1.0
/* The packets of different tracks for one moment lie at most this far apart in a file. */
#define INTERLEAVE_SECONDS 2.0

static bool has_jumped(const StreamClock *clock, const ClockTrack *own, double time, double slack) {
    double covered = own->end;
    for (const ClockTrack *other = clock->tracks; other < clock->tracks + COUNT_OF(clock->tracks);
         other++)
        if (other->has_started && other->jumps == own->jumps)
            covered = MAX(covered, other->end);
    return time < own->last - slack || (clock->may_jump && time > covered + LONGEST_GAP);
}

/* Sound takes the video's offset whenever both have passed the same jumps. Until then it goes on by
 * itself. If one of them missed a jump, as sound does in a silent part, they meet again once their
 * timestamps agree. */
static void follow_video(const ClockTrack *video, ClockTrack *own, double stamp,
                         bool has_just_jumped) {
    const bool has_waited =
        video->last > MAX(own->jumped_at, video->jumped_at) + INTERLEAVE_SECONDS;
    const bool agrees =
        video->has_started && fabs(stamp - (video->last - video->offset)) < INTERLEAVE_SECONDS;
    if (!own->has_started ||
        (agrees && (has_waited || (has_just_jumped && own->jumps < video->jumps))))
        own->jumps = video->jumps;
    if (own->jumps == video->jumps)
        own->offset = video->offset;
}

void stream_clock_follow(StreamClock *clock, int track, AVRational time_base, AVPacket *packet) {
    const bool has_dts = packet->dts != AV_NOPTS_VALUE, has_pts = packet->pts != AV_NOPTS_VALUE;
    if (!has_dts && !has_pts)
        return;
    ClockTrack *own = &clock->tracks[track];
    const double tick = av_q2d(time_base);
    const double decoded = tick * (double)(has_dts ? packet->dts : packet->pts);
    const double shown = has_pts ? tick * (double)packet->pts : decoded;
    const double time = decoded + own->offset;
    const double slack = has_dts && clock->may_jump ? DECODING_SLACK : PRESENTATION_SLACK;
    const bool jumps = own->has_started && has_jumped(clock, own, time, slack);
    if (jumps) {
        own->offset = own->end - shown;
        own->jumped_at = own->end;
        own->jumps++;
    } else if (own->has_started && time > own->last) {
        own->step = time - own->last;
    }
    if (track)
        follow_video(&clock->tracks[0], own, decoded, jumps);
    if (packet->duration > 0)
        own->step = tick * (double)packet->duration;
    own->last = decoded + own->offset;
    own->end = MAX(own->has_started ? own->end : -INFINITY, shown + own->offset + own->step);
    own->has_started = true;
    const int64_t ticks = llround(own->offset / tick);
    if (has_dts)
        packet->dts = av_sat_add64(packet->dts, ticks);
    if (has_pts)
        packet->pts = av_sat_add64(packet->pts, ticks);
}

void stream_clock_restart(StreamClock *clock, double offset, int jumps) {
    *clock =
        (StreamClock){.tracks[0] = {.offset = offset, .jumps = jumps}, .may_jump = clock->may_jump};
}
