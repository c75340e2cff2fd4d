/* These functions choose a video's container, encoder and pixel format, and open that encoder. */
#ifndef WEFT_MEDIA_VIDEO_ENCODER_H
#define WEFT_MEDIA_VIDEO_ENCODER_H

#include "media/video/av.h"

typedef struct Encoding {
    const AVOutputFormat *container;
    const AVCodec *codec;
    enum AVPixelFormat pix_fmt;
} Encoding;

/* Players of these codecs can be relied on to support only 4:2:0. */
bool is_delivery_codec(const AVCodec *codec);

/* Chooses the encoding, and changes the picture's format and colour to those that the encoder is
 * given. */
WeftStatus encoding_choose(const char *name, const WeftWriterParams *params, WeftImage *picture,
                           Encoding *encoding, WeftError *error);

/* The encoder gets the sink's size, rounded up where it needs an even one. If `device` is not NULL,
 * and the encoder can take frames from that device's memory as they are, it gets a `hw_frames_ctx`.
 * Free the encoder even after a failure. */
WeftStatus encoder_open(const Sink *sink, const Encoding *encoding, WeftDevice *device,
                        AVCodecContext **encoder, WeftError *error);

/* Fails if the encoder cannot work on this machine, or does not take the caller's options. The
 * sink's size is only a stand-in, so a refusal of that size is not reported. */
WeftStatus encoder_check(const Sink *sink, const Encoding *encoding, WeftError *error);

#endif
