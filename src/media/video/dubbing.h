/* An input's sound on its way into an output: copied if the container can hold it, else encoded. */
#ifndef WEFT_MEDIA_VIDEO_DUBBING_H
#define WEFT_MEDIA_VIDEO_DUBBING_H

#include "media/video/listener.h"
#include "media/video/muxer.h"
#include "media/video/sound_track.h"

/* Start from zeros. */
typedef struct Dubbing {
    Muxer *muxer;
    AVStream *stream; /* NULL if the output gets no sound */
    SoundTrack track;
    AVPacket *ahead, *packet;
    int64_t next; /* the sample that follows those written */
    bool has_begun;
    Listener listener;
    AVCodecContext *encoder; /* NULL for a copy */
} Dubbing;

/* Adds the stream, if the sink has a sound. Close the dubbing even after a failure. */
WeftStatus dubbing_open(Dubbing *dubbing, Muxer *muxer, WeftError *error);
void dubbing_close(Dubbing *dubbing);

/* Writes the sound up to the output's time. At the end, also what an encoder holds back. */
WeftStatus dubbing_advance(Dubbing *dubbing, double time, bool is_end, WeftError *error);

#endif
