#include "media/video/cuda_frames.h"

/* FFmpeg's header needs NVIDIA's types. ffnvcodec has them, and FFmpeg itself is built with it. */
#if __has_include(<ffnvcodec/dynlink_cuda.h>)
#include <ffnvcodec/dynlink_cuda.h>

#include <libavutil/hwcontext_cuda.h>

static void close_device(AVHWDeviceContext *context) {
    weft_device_close(context->user_opaque);
}

AVBufferRef *cuda_device_context(WeftDevice *device) {
    if (!device || weft_device_info(device)->memory != WEFT_MEMORY_CUDA)
        return NULL;
    AVBufferRef *reference = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (!reference)
        return NULL;
    AVHWDeviceContext *context = (AVHWDeviceContext *)reference->data;
    context->user_opaque = weft_device_retain(device);
    context->free = close_device;
    AVCUDADeviceContext *cuda = context->hwctx;
    cuda->cuda_ctx = weft_device_context(device);
    cuda->stream = weft_device_queue(device);
    if (av_hwdevice_ctx_init(reference) < 0)
        av_buffer_unref(&reference);
    return reference;
}
#else
AVBufferRef *cuda_device_context(WeftDevice *device) {
    (void)device;
    return NULL;
}
#endif

static bool takes_cuda_frames(const AVCodec *codec) {
    const AVCodecHWConfig *config;
    for (int index = 0; (config = avcodec_get_hw_config(codec, index)); index++)
        if (config->pix_fmt == AV_PIX_FMT_CUDA &&
            config->methods & AV_CODEC_HW_CONFIG_METHOD_HW_FRAMES_CTX)
            return true;
    return false;
}

AVBufferRef *cuda_frames_for_encoder(WeftDevice *device, const AVCodecContext *encoder) {
    AVBufferRef *context = takes_cuda_frames(encoder->codec) ? cuda_device_context(device) : NULL;
    AVBufferRef *reference = context ? av_hwframe_ctx_alloc(context) : NULL;
    av_buffer_unref(&context);
    if (!reference)
        return NULL;
    AVHWFramesContext *frames = (AVHWFramesContext *)reference->data;
    frames->format = AV_PIX_FMT_CUDA;
    frames->sw_format = encoder->pix_fmt;
    frames->width = encoder->width;
    frames->height = encoder->height;
    if (av_hwframe_ctx_init(reference) < 0)
        av_buffer_unref(&reference);
    return reference;
}

int cuda_frame_copy(AVFrame *frame) {
    AVFrame *copy = av_frame_alloc();
    int code = copy ? av_hwframe_get_buffer(frame->hw_frames_ctx, copy, 0) : AVERROR(ENOMEM);
    if (code >= 0)
        code = av_hwframe_transfer_data(copy, frame, 0);
    if (code >= 0) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, copy);
    }
    av_frame_free(&copy);
    return code;
}
