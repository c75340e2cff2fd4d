#include "media/video/decoder.h"

#include "base/cpu_level.h"
#include "base/util.h"
#include "media/pixels.h"
#include "media/video/cuda_frames.h"

#include <libswscale/swscale.h>

enum {
    MAX_THREADS = 8,
    NVDEC_THREADS = 2,
    /* NVDEC gets this many extra surfaces, for a timeline's queue and the frames in flight. */
    NVDEC_HELD_FRAMES = 10,
};

/* Returns the EXIF orientation that a display matrix stands for, by the signs of its entries. */
static int orientation_of(const int32_t *matrix) {
    if (!matrix)
        return 1;
    if (llabs(matrix[0]) >= llabs(matrix[1]))
        return matrix[0] >= 0 ? (matrix[4] >= 0 ? 1 : 4) : (matrix[4] >= 0 ? 2 : 3);
    return matrix[1] > 0 ? (matrix[3] > 0 ? 5 : 6) : (matrix[3] > 0 ? 8 : 7);
}

/* NVDEC is used only for codecs whose standards fix every bit of a decoded frame, so that it gives
 * the same bytes as software. */
static bool suits_nvdec(const Source *source, const AVCodecParameters *stream, int orientation) {
    const enum AVCodecID codec = stream->codec_id;
    const WeftFormat format = stream->format < 0 ? 0 : format_from_av(stream->format);
    return orientation == 1 && !source->params.pattern &&
           stream->field_order <= AV_FIELD_PROGRESSIVE &&
           (format == WEFT_FORMAT_YUV420P || format == WEFT_FORMAT_YUV420P10) &&
           (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9);
}

/* If NVDEC turns out to be missing, or refuses the video, FFmpeg decodes it in software. */
static WeftStatus enable_nvdec(Decoder *decoder, WeftDevice *device, WeftError *error) {
    AVCodecContext *codec = decoder->codec;
    if (!(codec->hw_device_ctx = cuda_device_context(device)))
        return WEFT_OK;
    codec->extra_hw_frames = NVDEC_HELD_FRAMES;
    codec->thread_count = MIN(codec->thread_count, NVDEC_THREADS);
#ifdef AV_HWACCEL_FLAG_UNSAFE_OUTPUT
    /* Without this flag, FFmpeg 6 and later copy every frame out of its surface. */
    codec->hwaccel_flags |= AV_HWACCEL_FLAG_UNSAFE_OUTPUT;
#endif
    av_buffer_unref(&decoder->surface_count);
    return (decoder->surface_count = av_buffer_alloc(1)) ? WEFT_OK : FAIL_MEMORY(error);
}

/* WebM keeps alpha in a second stream within each packet, which only libvpx decodes. */
static const AVCodec *choose_decoder(const Source *source, const AVStream *stream) {
    const enum AVCodecID id = stream->codecpar->codec_id;
    const AVDictionaryEntry *alpha = av_dict_get(stream->metadata, "alpha_mode", NULL, 0);
    if (!alpha || !strcmp(alpha->value, "0") || (id != AV_CODEC_ID_VP8 && id != AV_CODEC_ID_VP9))
        return avcodec_find_decoder(id);
    const AVCodec *libvpx =
        avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    if (!libvpx && !source->info.picture.format)
        SOURCE_WARN(source, "its alpha is left out, since this FFmpeg has no libvpx");
    return libvpx ? libvpx : avcodec_find_decoder(id);
}

static int open_codec(AVCodecContext *codec, const AVDictionary *given) {
    AVDictionary *options = NULL;
    int code = av_dict_copy(&options, given, 0);
    if (code >= 0)
        code = avcodec_open2(codec, codec->codec, &options);
    av_dict_free(&options);
    return code;
}

WeftStatus decoder_open(Decoder *decoder, const Source *source, const AVStream *stream,
                        WeftError *error) {
    const char *name = source->info.name;
    const AVCodecParameters *parameters = stream->codecpar;
    const AVCodec *implementation = choose_decoder(source, stream);
    if (!implementation)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: FFmpeg has no decoder for its video (%s)",
                    name, avcodec_get_name(parameters->codec_id));
    avcodec_free_context(&decoder->codec);
    AVCodecContext *codec = decoder->codec = avcodec_alloc_context3(implementation);
    if (!codec || avcodec_parameters_to_context(codec, parameters) < 0)
        return FAIL_MEMORY(error);
    if (!decoder->orientation)
        decoder->orientation =
            orientation_of(stream_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX).data);
    const int threads = cpu_thread_count(source->params.threads);
    codec->thread_count =
        source->info.still ? 1 : MIN(DIVIDE_UP(threads, source->params.peers), MAX_THREADS);
    codec->pkt_timebase = stream->time_base;
    codec->max_pixels = WEFT_MAX_PIXELS;
    /* The H.264 decoder marks frames whose errors it has concealed. Other decoders report damage
     * only if they are told to. */
    if (!source->info.live && implementation->id != AV_CODEC_ID_H264)
        codec->err_recognition =
            AV_EF_CRCCHECK * (implementation->id == AV_CODEC_ID_FFV1) | AV_EF_EXPLODE;
    if (!implementation->wrapper_name && suits_nvdec(source, parameters, decoder->orientation))
        TRY(enable_nvdec(decoder, source->params.device, error));
    /* A frame that has to be turned upright is pinned by that copy. */
    if (source_pinning_device(source) && decoder->orientation == 1)
        pinned_buffers_attach(&decoder->pinned, source->params.device, codec);
    TRY_AV(open_codec(codec, decoder->options), name, "cannot start its decoder");
    return WEFT_OK;
}

void decoder_close(Decoder *decoder) {
    avcodec_free_context(&decoder->codec);
    av_buffer_unref(&decoder->surface_count);
    pinned_buffers_release(&decoder->pinned);
    av_dict_free(&decoder->options);
    sws_freeContext(decoder->scaler);
    frame_pool_destroy(decoder->oriented);
    *decoder = (Decoder){0};
}

static enum AVPixelFormat software_pix_fmt(const AVFrame *frame) {
    return frame->hw_frames_ctx ? ((AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format
                                : (enum AVPixelFormat)frame->format;
}

/* Returns a format that can be reoriented. Any reorientation needs chroma that is not packed, and a
 * quarter turn needs chroma that is subsampled equally in both directions. */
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
    /* A piped JPEG gives its EXIF orientation as side data of the frame. */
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
    const enum AVColorSpace space = first->colorspace;
    if (weft_format_info(stored->format)->model == WEFT_MODEL_YUV && !stored->color.matrix &&
        space > AVCOL_SPC_RESERVED)
        SOURCE_WARN(source,
                    "its matrix, %s, is taken for BT.601, so colours may be wrong; convert it to "
                    "bt709 or bt2020nc first",
                    av_color_space_name(space));
    decoder->latest = *stored;
    source->info.picture = picture_oriented(stored, decoder->orientation);
    if (first->hw_frames_ctx)
        source->info.software_format = format_nearest_av(decoder->codec->sw_pix_fmt);
    return frame_pool_create(&source->info.picture, source_pinning_device(source),
                             &decoder->oriented, error);
}

/* NVDEC fails when it runs out of surfaces, and a caller may retain any number of frames. So only
 * NVDEC_HELD_FRAMES frames at a time stay in their surfaces, and further ones are copied out. */
static int limit_held_surfaces(Decoder *decoder, AVFrame *decoded) {
    if (av_buffer_get_ref_count(decoder->surface_count) > NVDEC_HELD_FRAMES)
        return cuda_frame_copy(decoded);
    return av_buffer_replace(&decoded->opaque_ref, decoder->surface_count);
}

/* A camera that restarts, or a stream that adapts to its network, may change its picture. */
static WeftStatus note_changes(Decoder *decoder, const Source *source, const AVFrame *decoded,
                               WeftError *error) {
    const WeftImage *stored = &decoder->stored, latest = decoder->latest;
    const WeftColor color = color_from_av(decoded);
    decoder->latest =
        (WeftImage){.width = decoded->width, .height = decoded->height, .color = color};
    /* Sizes are rounded to whole blocks, so a shape is kept only to within a percent or two. */
    const double stretch =
        (double)decoded->width * stored->height / decoded->height / stored->width;
    if (fabs(stretch - 1) > 0.02)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: the picture changes from %dx%d to %dx%d, which is another shape",
                    source->info.name, stored->width, stored->height, decoded->width,
                    decoded->height);
    if ((decoded->width != latest.width || decoded->height != latest.height) &&
        (decoded->width != stored->width || decoded->height != stored->height))
        SOURCE_WARN(source, "the picture changes to %dx%d, and is scaled to %dx%d as before",
                    decoded->width, decoded->height, stored->width, stored->height);
    if (weft_format_info(stored->format)->model == WEFT_MODEL_YUV &&
        (color.matrix != latest.color.matrix || color.range != latest.color.range ||
         color.transfer != latest.color.transfer))
        SOURCE_WARN(source, "its colour tags change midway, and the first ones are kept; treat the "
                            "parts separately");
    return WEFT_OK;
}

static WeftStatus convert_format(Decoder *decoder, const char *name, AVFrame *decoded,
                                 WeftError *error) {
    if (decoded->hw_frames_ctx)
        TRY_AV(av_frame_download(decoded), name, "cannot fetch a frame from the GPU");
    const enum AVPixelFormat pix_fmt = decoded->format;
    const bool is_full = color_from_av(decoded).range == WEFT_RANGE_FULL ||
                         av_pix_fmt_desc_get(pix_fmt)->nb_components < 3;
    const int code =
        av_convert_frame(&decoder->scaler, decoded, format_to_av(decoder->stored.format),
                         decoder->stored.width, decoder->stored.height, is_full);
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
    TRY(note_changes(decoder, source, decoded, error));
    const int alignment = weft_format_info(stored->format)->sample_bytes;
    const bool is_usable = format_from_av(software_pix_fmt(decoded)) == stored->format &&
                           decoded->width == stored->width && decoded->height == stored->height &&
                           decoded->linesize[0] > 0 && !((uintptr_t)decoded->data[0] % alignment);
    if (!is_usable)
        TRY(convert_format(decoder, source->info.name, decoded, error));
    Frame *unoriented;
    if (decoded->hw_frames_ctx)
        TRY_AV(limit_held_surfaces(decoder, decoded), source->info.name,
               "cannot keep a frame on the GPU");
    TRY(frame_from_av(stored, decoded, &unoriented, error));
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
