/* From a video stream's packets to frames in a WeftFormat, upright, on the host or on a GPU. */
#ifndef WEFT_MEDIA_VIDEO_DECODER_H
#define WEFT_MEDIA_VIDEO_DECODER_H

#include "media/video/pinned_buffers.h"

/* Start from zeros. */
typedef struct Decoder {
    AVCodecContext *codec;
    int orientation;  /* an EXIF orientation */
    WeftImage stored; /* what the first frame was, before the turn */
    struct SwsContext *scaler;
    FramePool *oriented;
    PinnedBuffers pinned;
    /* Each frame that occupies an NVDEC surface holds a reference to this buffer. */
    AVBufferRef *surface_count;
} Decoder;

/* Replaces the codec that was open before. Close the decoder even after a failure. */
WeftStatus decoder_open(Decoder *decoder, const Source *source, const AVStream *stream,
                        WeftError *error);
void decoder_close(Decoder *decoder);

/* Takes over the pixels of `decoded`. The first call describes the source's picture. */
WeftStatus decoder_deliver(Decoder *decoder, Source *source, AVFrame *decoded, Frame **frame,
                           WeftError *error);

#endif
