/* A muxer writes a container to a connection, or to a file in which it always keeps room for the
 * index. */
#ifndef WEFT_MEDIA_VIDEO_MUXER_H
#define WEFT_MEDIA_VIDEO_MUXER_H

#include "media/video/av.h"

/* Zero this struct before its first use. */
typedef struct Muxer {
    Sink *sink;
    AVFormatContext *format;
    off_t needed, reserved;
    /* A network or a pipe should take a packet by this reading of clock_now, unless it is 0. */
    double deadline;
    bool is_full;
} Muxer;

/* Add the streams after muxer_create and before muxer_start. Close the muxer even after a
 * failure. */
WeftStatus muxer_create(Muxer *muxer, Sink *sink, const AVOutputFormat *container,
                        WeftError *error);
WeftStatus muxer_start(Muxer *muxer, WeftError *error);

/* Writes a packet, whose time base is `ticks`, and takes over its data. */
WeftStatus muxer_write(Muxer *muxer, AVStream *stream, AVPacket *packet, AVRational ticks,
                       WeftError *error);

WeftStatus muxer_finish(Muxer *muxer, WeftError *error);
void muxer_close(Muxer *muxer);

#endif
