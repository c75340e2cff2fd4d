/* A muxer writes a container to a connection, a pipe or a file. A file is written so that it plays
 * up to about the last second, however the process ends. */
#ifndef WEFT_MEDIA_VIDEO_MUXER_H
#define WEFT_MEDIA_VIDEO_MUXER_H

#include "media/disk_sync.h"
#include "media/video/playlist.h"

/* This is what has been written to one stream. Times are in that stream's time base. */
typedef struct MuxedTrack {
    int64_t packets, first_dts, last_duration, end;
    int ambisonic_order; /* Whoever adds the stream sets this. */
} MuxedTrack;

/* Zero this struct before its first use. */
typedef struct Muxer {
    Sink *sink;
    AVFormatContext *format;
    AVDictionary *given; /* These are the caller's options. */
    MuxedTrack tracks[1 + MAX_SOUND_TRACKS];
    DiskSync sync;
    Playlist playlist;
    off_t needed, reserved;
    /* A network or a pipe should take a packet by this reading of clock_now, unless it is 0. */
    double deadline;
    bool is_full;
    /* The file is an MP4 that is recorded in fragments, and rewritten as an ordinary one at the
     * finish. */
    bool is_rewritten;
    bool has_fragment_index;
} Muxer;

/* Refuses options that the container does not have, or whose values it does not take. */
WeftStatus muxer_check_options(const char *name, const AVOutputFormat *container,
                               const char *const *options, WeftError *error);

/* Add the streams after muxer_create and before muxer_start; the first is the video. Close the
 * muxer even after a failure. */
WeftStatus muxer_create(Muxer *muxer, Sink *sink, const AVOutputFormat *container,
                        WeftError *error);
WeftStatus muxer_start(Muxer *muxer, WeftError *error);

/* Writes a packet, whose time base is `ticks`, and takes over its data. */
WeftStatus muxer_write(Muxer *muxer, AVStream *stream, AVPacket *packet, AVRational ticks,
                       WeftError *error);

WeftStatus muxer_finish(Muxer *muxer, WeftError *error);
void muxer_close(Muxer *muxer);

#endif
