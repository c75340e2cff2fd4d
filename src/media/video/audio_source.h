/* An input's sound as packets, apart from its pictures. A file is opened again for them. A stream
 * cannot be, so its pictures' reader leaves them in a queue. */
#ifndef WEFT_MEDIA_VIDEO_AUDIO_SOURCE_H
#define WEFT_MEDIA_VIDEO_AUDIO_SOURCE_H

#include "media/video/demuxer.h"

#include <pthread.h>

enum { AUDIO_QUEUE_PACKETS = 2048 };

typedef struct AudioSource {
    const Chapters *chapters;
    AVCodecParameters *codec;
    /* Added to every time: a file may start with pictures that cannot be decoded. */
    double time_offset;
    bool is_queued;
    pthread_mutex_t lock;
    AVPacket *queue[AUDIO_QUEUE_PACKETS];
    int first, count;
} AudioSource;

WeftStatus audio_source_create(const Demuxer *demuxer, AudioSource **audio, WeftError *error);
void audio_source_destroy(AudioSource *audio);

/* Whether one decoder serves both. Channels may change where each packet describes itself. */
bool audio_is_compatible(const AVCodecParameters *first, const AVCodecParameters *later);

/* Takes over a packet of the demuxer's sound. `time_offset` is added to its time, in place of the
 * origin's own. */
void audio_source_push(AudioSource *audio, Demuxer *demuxer, AVPacket *packet, double time_offset);

/* Start from zeros. */
typedef struct AudioReader {
    AudioSource *audio;
    Demuxer demuxer;
    int64_t start_pts;
    bool ended;
} AudioReader;

/* Timestamps count samples from the input's time `start`. Close the track even after a failure. */
WeftStatus audio_reader_open(AudioReader *reader, Source *source, double start, WeftError *error);
void audio_reader_close(AudioReader *reader);

/* Leaves the packet empty at the end, or if a stream has no more for now. */
WeftStatus audio_reader_read(AudioReader *reader, AVPacket *packet, WeftError *error);

#endif
