/* An output container, over a file that always keeps room for its index, or over a connection. */
#ifndef WEFT_MEDIA_VIDEO_MUXER_H
#define WEFT_MEDIA_VIDEO_MUXER_H

#include "media/video/av.h"

/* Start from zeros. */
typedef struct Muxer {
    Sink *sink;
    AVFormatContext *format;
    off_t needed, reserved;
    double deadline; /* by the clock, for a network to take a packet; 0 for none */
    bool is_full;
} Muxer;

/* Add the streams between these two. Close the muxer even after a failure. */
WeftStatus muxer_create(Muxer *muxer, Sink *sink, const AVOutputFormat *container,
                        WeftError *error);
WeftStatus muxer_start(Muxer *muxer, WeftError *error);

/* Takes over the packet, whose timestamps count `ticks`. */
WeftStatus muxer_write(Muxer *muxer, AVStream *stream, AVPacket *packet, AVRational ticks,
                       WeftError *error);

WeftStatus muxer_finish(Muxer *muxer, WeftError *error);
void muxer_close(Muxer *muxer);

#endif
