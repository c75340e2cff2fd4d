/* Which container, encoder and pixel format a video gets. */
#ifndef WEFT_MEDIA_VIDEO_ENCODER_H
#define WEFT_MEDIA_VIDEO_ENCODER_H

#include "media/video/av.h"

typedef struct Encoding {
    const AVOutputFormat *container;
    const AVCodec *codec;
    enum AVPixelFormat pix_fmt;
} Encoding;

/* Also changes the picture's format and colour to what the encoder is fed from. */
WeftStatus encoding_choose(const char *name, const WeftWriterParams *params, WeftImage *picture,
                           Encoding *encoding, WeftError *error);

/* Its size is the sink's, or one more where the encoder needs an even one. Free the encoder even
 * after a failure. */
WeftStatus encoder_open(const Sink *sink, const Encoding *encoding, AVCodecContext **encoder,
                        WeftError *error);

#endif
