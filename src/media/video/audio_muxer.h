/* An input's sound on its way into an output: copied if the container can hold it, else encoded. */
#ifndef WEFT_MEDIA_VIDEO_AUDIO_MUXER_H
#define WEFT_MEDIA_VIDEO_AUDIO_MUXER_H

#include "media/video/audio_decoder.h"
#include "media/video/audio_source.h"
#include "media/video/muxer.h"

/* Start from zeros. */
typedef struct AudioMuxer {
    Muxer *muxer;
    AVStream *stream; /* NULL if the output gets no sound */
    AudioReader reader;
    AVPacket *pending, *packet;
    int64_t next_pts; /* the sample that follows those written */
    bool has_started;
    AudioDecoder decoder;
    AVCodecContext *encoder; /* NULL for a copy */
} AudioMuxer;

/* Adds the stream, if the sink has a sound. Close the dubbing even after a failure. */
WeftStatus audio_muxer_open(AudioMuxer *audio, Muxer *muxer, WeftError *error);
void audio_muxer_close(AudioMuxer *audio);

/* Writes the sound up to the output's time. At the end, also what an encoder holds back. */
WeftStatus audio_muxer_advance(AudioMuxer *audio, double time, bool is_end, WeftError *error);

#endif
