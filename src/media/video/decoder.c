#include "media/video/decoder.h"

#include "base/cpu_level.h"
#include "base/util.h"
#include "media/pixels.h"

#include <libswscale/swscale.h>

/* With these, FFmpeg's header needs none of NVIDIA's. */
#define CUDA_VERSION 7050
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
#include <libavutil/hwcontext_cuda.h>

enum {
    MAX_THREADS = 8,
    NVDEC_THREADS = 2,
    NVDEC_HELD_FRAMES = 10, /* a timeline's queue, and the frames in flight after it */
};

/* The signs of the display matrix say which of EXIF's eight it is. */
static int orientation_of(const int32_t *matrix) {
    if (!matrix)
        return 1;
    if (llabs(matrix[0]) >= llabs(matrix[1]))
        return matrix[0] >= 0 ? (matrix[4] >= 0 ? 1 : 4) : (matrix[4] >= 0 ? 2 : 3);
    return matrix[1] > 0 ? (matrix[3] > 0 ? 5 : 6) : (matrix[3] > 0 ? 8 : 7);
}

/* The standards of these codecs fix every bit of a decoded frame. */
static bool suits_nvdec(const Source *source, const AVCodecParameters *stream, int orientation) {
    const WeftDevice *device = source->params.device;
    const enum AVCodecID codec = stream->codec_id;
    const WeftFormat format = stream->format < 0 ? 0 : format_from_av(stream->format);
    return device && weft_device_info(device)->memory == WEFT_MEMORY_CUDA && orientation == 1 &&
           !source->params.pattern &&
           (format == WEFT_FORMAT_YUV420P || format == WEFT_FORMAT_YUV420P10) &&
           (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9);
}

/* In the device's own stream, so that its kernels see whole frames. If NVDEC is missing or refuses
 * the video, FFmpeg decodes it in software. */
static void enable_nvdec(AVCodecContext *codec, const WeftDevice *device) {
    AVBufferRef *shared = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (!shared)
        return;
    AVCUDADeviceContext *cuda = ((AVHWDeviceContext *)shared->data)->hwctx;
    cuda->cuda_ctx = weft_device_context(device);
    cuda->stream = weft_device_queue(device);
    if (av_hwdevice_ctx_init(shared) < 0) {
        av_buffer_unref(&shared);
        return;
    }
    codec->hw_device_ctx = shared;
    codec->extra_hw_frames = NVDEC_HELD_FRAMES;
    codec->thread_count = MIN(codec->thread_count, NVDEC_THREADS);
}

WeftStatus decoder_open(Decoder *decoder, const Source *source, const AVStream *stream,
                        WeftError *error) {
    const char *name = source->info.name;
    const AVCodecParameters *parameters = stream->codecpar;
    const AVCodec *implementation = avcodec_find_decoder(parameters->codec_id);
    if (!implementation)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: FFmpeg has no decoder for its video (%s)",
                    name, avcodec_get_name(parameters->codec_id));
    avcodec_free_context(&decoder->codec);
    AVCodecContext *codec = decoder->codec = avcodec_alloc_context3(implementation);
    if (!codec || avcodec_parameters_to_context(codec, parameters) < 0)
        return FAIL_MEMORY(error);
    if (!decoder->orientation)
        decoder->orientation = orientation_of(stream_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX));
    const int threads = source->params.threads ? source->params.threads : cpu_core_count();
    codec->thread_count =
        source->info.still ? 1 : MIN(DIVIDE_UP(threads, source->params.peers), MAX_THREADS);
    codec->pkt_timebase = stream->time_base;
    codec->max_pixels = WEFT_MAX_PIXELS;
    /* H.264 marks the frames that it has patched up. The others say nothing unless told to. */
    if (!source->info.live && implementation->id != AV_CODEC_ID_H264)
        codec->err_recognition =
            AV_EF_CRCCHECK * (implementation->id == AV_CODEC_ID_FFV1) | AV_EF_EXPLODE;
    if (suits_nvdec(source, parameters, decoder->orientation))
        enable_nvdec(codec, source->params.device);
    TRY_AV(avcodec_open2(codec, implementation, NULL), name, "cannot start its decoder");
    return WEFT_OK;
}

void decoder_close(Decoder *decoder) {
    avcodec_free_context(&decoder->codec);
    sws_freeContext(decoder->scaler);
    frame_pool_destroy(decoder->oriented);
    *decoder = (Decoder){0};
}

static enum AVPixelFormat software_pix_fmt(const AVFrame *frame) {
    return frame->hw_frames_ctx ? ((AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format
                                : (enum AVPixelFormat)frame->format;
}

/* A turn needs chroma that is not packed, and a quarter turn chroma that is alike both ways. */
static WeftFormat orientable_format(WeftFormat format, int orientation) {
    const WeftFormatInfo *info = weft_format_info(format);
    if (orientation == 1 || info->chroma_shift_x == info->chroma_shift_y ||
        (orientation < 5 && info->plane_count > 1))
        return format;
    return info->depth == 8    ? WEFT_FORMAT_YUV444P
           : info->depth == 10 ? WEFT_FORMAT_YUV444P10
                               : WEFT_FORMAT_YUV444P16;
}

static WeftStatus describe(Decoder *decoder, Source *source, const AVFrame *first,
                           WeftError *error) {
    /* A piped JPEG has its EXIF orientation here. */
    const AVFrameSideData *orientation = av_frame_get_side_data(first, AV_FRAME_DATA_DISPLAYMATRIX);
    if (orientation && decoder->codec->codec_id == AV_CODEC_ID_MJPEG && !source->params.as_stored)
        decoder->orientation = orientation_of((const int32_t *)orientation->data);
    WeftImage *stored = &decoder->stored;
    *stored = (WeftImage){.format = orientable_format(format_nearest_av(software_pix_fmt(first)),
                                                      decoder->orientation),
                          .width = first->width,
                          .height = first->height,
                          .color = color_from_av(first)};
    if (weft_format_info(stored->format)->model != WEFT_MODEL_YUV)
        stored->color =
            (WeftColor){.transfer = stored->color.transfer, .primaries = stored->color.primaries};
    TRY(image_check_description(stored, "the picture", error));
    source->info.picture = picture_oriented(stored, decoder->orientation);
    if (first->hw_frames_ctx)
        source->info.software_format = format_nearest_av(decoder->codec->sw_pix_fmt);
    return frame_pool_create(&source->info.picture, NULL, &decoder->oriented, error);
}

static void free_decoded(void *frame) {
    av_frame_free((AVFrame **)&frame);
}

static WeftStatus wrap(const Decoder *decoder, AVFrame *decoded, Frame **frame, WeftError *error) {
    WeftImage image = decoder->stored;
    image.memory = decoded->hw_frames_ctx ? WEFT_MEMORY_CUDA : WEFT_MEMORY_HOST;
    av_frame_planes(decoded, &image);
    AVFrame *owner = av_frame_alloc();
    if (!owner)
        return FAIL_MEMORY(error);
    av_frame_move_ref(owner, decoded);
    return frame_wrap(&image, free_decoded, owner, frame, error);
}

static WeftStatus convert_format(Decoder *decoder, const char *name, AVFrame *decoded,
                                 WeftError *error) {
    const enum AVPixelFormat pix_fmt = decoded->format;
    const bool is_full = color_from_av(decoded).range == WEFT_RANGE_FULL ||
                         av_pix_fmt_desc_get(pix_fmt)->nb_components < 3;
    const int code =
        av_convert_frame(&decoder->scaler, decoded, format_to_av(decoder->stored.format), is_full);
    if (code == AVERROR(ENOMEM))
        return FAIL_MEMORY(error);
    if (code < 0)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: cannot read pixels of the kind %s", name,
                    av_get_pix_fmt_name(pix_fmt));
    return WEFT_OK;
}

WeftStatus decoder_deliver(Decoder *decoder, Source *source, AVFrame *decoded, Frame **frame,
                           WeftError *error) {
    const WeftImage *stored = &decoder->stored;
    if (!stored->format)
        TRY(describe(decoder, source, decoded, error));
    if (decoded->width != stored->width || decoded->height != stored->height)
        return FAIL(error, WEFT_ERROR_DATA, "%s: the picture changes from %dx%d to %dx%d",
                    source->info.name, stored->width, stored->height, decoded->width,
                    decoded->height);
    const int alignment = weft_format_info(stored->format)->sample_bytes;
    const bool is_usable = format_from_av(software_pix_fmt(decoded)) == stored->format &&
                           decoded->linesize[0] > 0 && !((uintptr_t)decoded->data[0] % alignment);
    if (!is_usable)
        TRY(convert_format(decoder, source->info.name, decoded, error));
    Frame *unoriented;
    TRY(wrap(decoder, decoded, &unoriented, error));
    if (decoder->orientation == 1) {
        *frame = unoriented;
        return WEFT_OK;
    }
    const WeftStatus status = frame_pool_take(decoder->oriented, frame, error);
    if (!status)
        pixels_orient(&unoriented->image, &(*frame)->image, decoder->orientation);
    frame_unref(&unoriented);
    return status;
}
