/* A decoder turns a video stream's packets into upright frames of a WeftFormat, on the host or on a
 * GPU. */
#ifndef WEFT_MEDIA_VIDEO_DECODER_H
#define WEFT_MEDIA_VIDEO_DECODER_H

#include "media/video/pinned_buffers.h"

/* Zero this struct before its first use. */
typedef struct Decoder {
    AVCodecContext *codec;
    AVDictionary *options; /* These are the caller's options that the demuxer had no use for. */
    int orientation;       /* This EXIF orientation is applied to every frame. */
    WeftImage stored;      /* This describes the frames before the orientation is applied. */
    WeftImage latest; /* This has the size and the colour of the last frame that was decoded. */
    struct SwsContext *scaler;
    FramePool *oriented;
    PinnedBuffers pinned;
    /* Each frame that occupies an NVDEC surface holds a reference to this buffer. */
    AVBufferRef *surface_count;
} Decoder;

/* Opens the codec, and closes any that was open before. Close the decoder even after a failure. */
WeftStatus decoder_open(Decoder *decoder, const Source *source, const AVStream *stream,
                        WeftError *error);
void decoder_close(Decoder *decoder);

/* Turns `decoded` into a frame, and takes over its pixels. The first call also sets the picture in
 * the source's info. */
WeftStatus decoder_deliver(Decoder *decoder, Source *source, AVFrame *decoded, Frame **frame,
                           WeftError *error);

#endif
