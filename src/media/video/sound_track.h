/* An input's sound as packets, apart from its pictures. A file is opened again for them. A stream
 * cannot be, so its pictures' reader leaves them in a queue. */
#ifndef WEFT_MEDIA_VIDEO_SOUND_TRACK_H
#define WEFT_MEDIA_VIDEO_SOUND_TRACK_H

#include "media/video/demuxer.h"

#include <pthread.h>

enum { SOUND_QUEUE_PACKETS = 2048 };

typedef struct SoundOrigin {
    const Chapters *chapters;
    AVCodecParameters *codec;
    /* Added to every time: a file may start with pictures that cannot be decoded. */
    double shift;
    bool is_queued;
    pthread_mutex_t lock;
    AVPacket *queue[SOUND_QUEUE_PACKETS];
    int first, count;
} SoundOrigin;

WeftStatus sound_origin_create(const Demuxer *demuxer, SoundOrigin **origin, WeftError *error);
void sound_origin_destroy(SoundOrigin *origin);

/* Whether one decoder serves both. Channels may change where each packet describes itself. */
bool sound_continues(const AVCodecParameters *first, const AVCodecParameters *later);

/* Takes over a packet of the demuxer's sound. `shift` is added to its time, in place of the
 * origin's own. */
void sound_origin_offer(SoundOrigin *origin, Demuxer *demuxer, AVPacket *packet, double shift);

/* Start from zeros. */
typedef struct SoundTrack {
    SoundOrigin *origin;
    Demuxer demuxer;
    int64_t zero;
    bool ended;
} SoundTrack;

/* Timestamps count samples from the input's time `start`. Close the track even after a failure. */
WeftStatus sound_track_open(SoundTrack *track, Source *source, double start, WeftError *error);
void sound_track_close(SoundTrack *track);

/* Leaves the packet empty at the end, or if a stream has no more for now. */
WeftStatus sound_track_read(SoundTrack *track, AVPacket *packet, WeftError *error);

#endif
