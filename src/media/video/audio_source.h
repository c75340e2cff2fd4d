/* An audio source gives an input's audio packets apart from its pictures. A file is opened a second
 * time for them. A stream cannot be, so the reader of its pictures puts them in a queue. */
#ifndef WEFT_MEDIA_VIDEO_AUDIO_SOURCE_H
#define WEFT_MEDIA_VIDEO_AUDIO_SOURCE_H

#include "media/video/demuxer.h"

#include <pthread.h>

enum { AUDIO_QUEUE_PACKETS = 2048 };

typedef struct AudioSource {
    const Chapters *chapters;
    AVCodecParameters *codec;
    /* This is added to every timestamp, since a file may start with pictures that cannot be
     * decoded. */
    double time_offset;
    bool is_queued;
    pthread_mutex_t lock;
    AVPacket *queue[AUDIO_QUEUE_PACKETS];
    int first, count;
} AudioSource;

WeftStatus audio_source_create(const Demuxer *demuxer, AudioSource **audio, WeftError *error);
void audio_source_destroy(AudioSource *audio);

/* Tells whether one decoder can serve both streams. The channel count may change if there is no
 * extradata, since each packet then has its own header. */
bool audio_is_compatible(const AVCodecParameters *first, const AVCodecParameters *later);

/* Moves a packet into the queue, if it belongs to the demuxer's audio stream. The given
 * `time_offset` applies to it instead of the audio source's own. */
void audio_source_push(AudioSource *audio, Demuxer *demuxer, AVPacket *packet, double time_offset);

/* An audio reader is a position in an audio source. Zero this struct before its first use. */
typedef struct AudioReader {
    AudioSource *audio;
    Demuxer demuxer;
    int64_t start_pts;
    bool ended;
} AudioReader;

/* Opens a reader whose timestamps count samples from the input's time `start`. Close the reader
 * even after a failure. */
WeftStatus audio_reader_open(AudioReader *reader, Source *source, double start, WeftError *error);
void audio_reader_close(AudioReader *reader);

/* Reads the next packet. It is left empty at the end, or if a stream has no more for now. */
WeftStatus audio_reader_read(AudioReader *reader, AVPacket *packet, WeftError *error);

#endif
