#include "media/video/pinned_buffers.h"

#include "base/util.h"
#include "media/pixels.h"

enum {
    /* Rows of halved chroma then start at multiples of 64 bytes, as AVX-512 code needs. */
    WIDTH_ALIGNMENT = 128,
    /* A decoder's SIMD code may reach up to 80 bytes past the end of each plane. */
    SPARE_ROWS = 4,
};

/* FFmpeg may call this on any of the decoder's threads, but never on two at once. */
static int get_buffer(AVCodecContext *decoder, AVFrame *frame, int flags) {
    PinnedBuffers *buffers = decoder->opaque;
    WeftImage padded = {
        .format = format_from_av(frame->format), .width = frame->width, .height = frame->height};
    /* Such a frame is either NVDEC's, or is converted into another buffer anyway. */
    if (!padded.format)
        return avcodec_default_get_buffer2(decoder, frame, flags);
    int stride_alignments[AV_NUM_DATA_POINTERS];
    avcodec_align_dimensions2(decoder, &padded.width, &padded.height, stride_alignments);
    padded.width = ROUND_UP(padded.width, WIDTH_ALIGNMENT);
    padded.height += SPARE_ROWS;
    if (!pictures_match(&padded, &buffers->padded)) {
        pinned_buffers_release(buffers);
        if (frame_pool_create(&padded, buffers->device, &buffers->pool, NULL))
            return AVERROR(ENOMEM);
        buffers->padded = padded;
    }
    Frame *pinned = NULL;
    const int code = frame_pool_take(buffers->pool, &pinned, NULL) ? AVERROR(ENOMEM)
                                                                   : frame_to_av(pinned, frame);
    frame_unref(&pinned);
    return code;
}

void pinned_buffers_attach(PinnedBuffers *buffers, WeftDevice *device, AVCodecContext *decoder) {
    if (!(decoder->codec->capabilities & AV_CODEC_CAP_DR1))
        return;
    buffers->device = device;
    decoder->opaque = buffers;
    decoder->get_buffer2 = get_buffer;
#if LIBAVCODEC_VERSION_MAJOR < 60
    /* Without this flag, FFmpeg 5 makes the decoder's threads wait for ours to call get_buffer. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    decoder->thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#endif
}

void pinned_buffers_release(PinnedBuffers *buffers) {
    frame_pool_destroy(buffers->pool);
    *buffers = (PinnedBuffers){.device = buffers->device};
}
