/* An audio muxer puts one of an input's sound tracks into an output. It copies the packets if it
 * can, and otherwise encodes them again. */
#ifndef WEFT_MEDIA_VIDEO_AUDIO_MUXER_H
#define WEFT_MEDIA_VIDEO_AUDIO_MUXER_H

#include "media/video/audio_decoder.h"
#include "media/video/audio_source.h"
#include "media/video/muxer.h"
#include "media/video/sound_mixer.h"

/* Zero this struct before its first use. */
typedef struct AudioMuxer {
    Muxer *muxer;
    AVStream *stream; /* This is NULL if the output gets no audio. */
    AudioReader reader;
    AVPacket *pending, *packet;
    int64_t next_pts; /* This is the timestamp of the next sample to be written. */
    bool has_started;
    uint32_t adts_header; /* These are the bits that every packet of the AAC starts with, or 0. */
    bool has_changed;     /* A change of its codec has been reported. */
    AudioDecoder decoder;
    AVCodecContext *encoder; /* This is NULL if packets are copied. */
    SoundMixer *mixer;       /* This is NULL unless ambisonic sound is turned or mixed down. */
    float *unmixed;          /* This holds the mixer's input for one frame of the encoder. */
} AudioMuxer;

/* Adds a stream for a track of the sink's sound, or warns that the file type cannot hold it. Close
 * the audio muxer even after a failure. */
WeftStatus audio_muxer_open(AudioMuxer *audio, Muxer *muxer, AudioSource *track, WeftError *error);
void audio_muxer_close(AudioMuxer *audio);

/* Takes the sink's present rotation for this time, which no audio that is written has passed. */
WeftStatus audio_muxer_turn(AudioMuxer *audio, double time, WeftError *error);

/* Writes the audio up to `time` of the output. With `is_end`, it also flushes the encoder. */
WeftStatus audio_muxer_advance(AudioMuxer *audio, double time, bool is_end, WeftError *error);

#endif
