/* A recording's clock may jump, as where two transport streams were joined or an encoder restarted.
 * A stream clock takes such jumps out of the timestamps. The pictures go on without a gap, and the
 * sound moves by the same amount, so the two stay together. */
#ifndef WEFT_MEDIA_VIDEO_STREAM_CLOCK_H
#define WEFT_MEDIA_VIDEO_STREAM_CLOCK_H

#include "media/video/av.h"

/* Times are in seconds, and include the offset. */
typedef struct ClockTrack {
    double offset;    /* This is added to the timestamps. */
    double last, end; /* These are the last packet's decoding time, and the latest end of any. */
    double step;      /* This is the last packet's duration. */
    double jumped_at;
    int jumps;
    bool has_started;
} ClockTrack;

/* Zero this struct before its first use. Track 0 is the video. */
typedef struct StreamClock {
    ClockTrack tracks[1 + MAX_SOUND_TRACKS];
    /* The file type is one whose clock may jump. In any other, a step forward is a true gap. */
    bool may_jump;
} StreamClock;

/* Moves a packet's timestamps onto the clock. */
void stream_clock_follow(StreamClock *clock, int track, AVRational time_base, AVPacket *packet);

/* Forgets the packets so far, after a seek to where the video had this offset and these jumps. */
void stream_clock_restart(StreamClock *clock, double offset, int jumps);

#endif
