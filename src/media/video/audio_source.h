/* An audio source gives the packets of one of an input's sound tracks, apart from its pictures. A
 * file is opened a second time for them. A stream cannot be, so the reader of its pictures puts
 * them in a queue. */
#ifndef WEFT_MEDIA_VIDEO_AUDIO_SOURCE_H
#define WEFT_MEDIA_VIDEO_AUDIO_SOURCE_H

#include "media/video/demuxer.h"

#include <pthread.h>

enum { AUDIO_QUEUE_PACKETS = 2048 };

typedef struct AudioSource {
    struct AudioSource *next; /* This is the input's next track, or NULL. */
    const Chapters *chapters;
    int track; /* It counts the sound tracks of a file from 0. */
    AVCodecParameters *codec;
    int ambisonic_order;
    int disposition; /* These flags say whether it is the default track, a commentary and so on. */
    AVDictionary *tags; /* These are its language and title. */
    /* This is added to every timestamp, since a file may start with pictures that cannot be
     * decoded. */
    double time_offset;
    bool is_queued;
    pthread_mutex_t lock;
    /* This ring keeps the latest packets, since each of several outputs reads all of them. */
    AVPacket *queue[AUDIO_QUEUE_PACKETS];
    int64_t pushed;
} AudioSource;

/* Makes a list with a source for each track. Destroy it even after a failure. */
WeftStatus audio_source_create(const Demuxer *demuxer, AudioSource **first, WeftError *error);
void audio_source_destroy(AudioSource *first);

/* Tells whether one decoder can serve both streams. The channel count may change if there is no
 * extradata, since each packet then has its own header. */
bool audio_is_compatible(const AVCodecParameters *first, const AVCodecParameters *later);

/* Moves a packet into the queue of the track that it belongs to, if there is one. The given
 * `time_offset` applies to it instead of the audio source's own. */
void audio_source_push(AudioSource *first, Demuxer *demuxer, AVPacket *packet, double time_offset);

/* An audio reader is a position in an audio source. Zero this struct before its first use. */
typedef struct AudioReader {
    AudioSource *audio;
    Demuxer demuxer;
    int64_t start_pts;
    int64_t taken; /* This many packets of the queue have been read or missed. */
    bool ended;
} AudioReader;

/* Opens a reader whose timestamps count samples from the input's time `start`. Close the reader
 * even after a failure. */
WeftStatus audio_reader_open(AudioReader *reader, Source *source, AudioSource *audio, double start,
                             WeftError *error);
void audio_reader_close(AudioReader *reader);

/* Reads the next packet. It is left empty at the end, or if a stream has no more for now. */
WeftStatus audio_reader_read(AudioReader *reader, AVPacket *packet, WeftError *error);

#endif
