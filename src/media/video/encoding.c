/* Chooses a video's container, encoder and pixel format. */
#include "base/util.h"
#include "media/names.h"
#include "media/video/encoder.h"

static const AVOutputFormat *find_container(const char *name) {
    if (name_is_camera_device(name))
        return av_load_devices() ? av_guess_format("v4l2", NULL, NULL) : NULL;
    if (name_has_scheme(name, "rtmp rtmps"))
        return av_guess_format("flv", NULL, NULL);
    if (name_has_scheme(name, "rtsp rtp"))
        return av_guess_format(name[1] == 't' && name[2] == 's' ? "rtsp" : "rtp_mpegts", NULL,
                               NULL);
    /* FFmpeg's own choice for this extension holds neither HEVC nor a timecode. */
    if (name_has_extension(name, "m4v"))
        return av_guess_format("mp4", NULL, NULL);
    const AVOutputFormat *named = av_guess_format(NULL, name_basename(name), NULL);
    return named || !name_is_url(name) ? named : av_guess_format("mpegts", NULL, NULL);
}

static const AVCodec *default_codec(const AVOutputFormat *container, bool is_deep) {
    const AVCodec *usual = NULL;
    if (is_deep && word_in_list(container->name, "mp4 mov matroska mpegts rtsp rtp_mpegts hls"))
        usual = avcodec_find_encoder_by_name("libx265");
    else if (word_in_list(container->name, "mp4 mov ipod matroska mpegts flv avi nut rtsp "
                                           "rtp_mpegts hls"))
        usual = avcodec_find_encoder_by_name("libx264");
    return usual ? usual : avcodec_find_encoder(container->video_codec);
}

static const enum AVPixelFormat *supported_pix_fmts(const AVCodec *codec) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *list = NULL;
    avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &list, NULL);
    return list;
#else
    return codec->pix_fmts;
#endif
}

bool is_delivery_codec(const AVCodec *codec) {
    return word_in_list(avcodec_get_name(codec->id), "h264 hevc vp8 vp9 av1 mpeg4 mpeg2video") &&
           !strstr(codec->name, "rgb");
}

static enum AVPixelFormat choose_pix_fmt(const Encoding *encoding, const WeftWriterParams *params,
                                         WeftFormat format) {
    const WeftFormatInfo *info = weft_format_info(format);
    const bool is_yuv = info->model == WEFT_MODEL_YUV;
    const bool needs_yuv = word_in_list(encoding->container->name, "yuv4mpegpipe");
    if (needs_yuv && is_yuv && info->plane_count < 3)
        format = info->depth > 8        ? WEFT_FORMAT_YUV420P10
                 : info->chroma_shift_y ? WEFT_FORMAT_YUV420P
                                        : WEFT_FORMAT_YUV422P;
    else if (needs_yuv && info->model == WEFT_MODEL_RGB)
        format = info->depth > 8 ? WEFT_FORMAT_YUV444P16 : WEFT_FORMAT_YUV444P;
    else if (!params->format && is_delivery_codec(encoding->codec) && (!params->codec || !is_yuv))
        format = info->depth > 8 ? WEFT_FORMAT_YUV420P10 : WEFT_FORMAT_YUV420P;
    const enum AVPixelFormat wanted = format == WEFT_FORMAT_YV12     ? AV_PIX_FMT_YUV420P
                                      : format == WEFT_FORMAT_RGB210 ? AV_PIX_FMT_RGBA
                                                                     : format_to_av(format);
    const enum AVPixelFormat *pix_fmts = supported_pix_fmts(encoding->codec);
    return pix_fmts ? avcodec_find_best_pix_fmt_of_list(pix_fmts, wanted,
                                                        info->component_count == 4, NULL)
                    : wanted;
}

static bool has_same_sampling(WeftFormat a, WeftFormat b) {
    const WeftFormatInfo *one = weft_format_info(a), *other = weft_format_info(b);
    return one->model == other->model && one->depth == other->depth &&
           one->component_count == other->component_count &&
           one->chroma_shift_x == other->chroma_shift_x &&
           one->chroma_shift_y == other->chroma_shift_y;
}

static WeftStatus check_size(const char *name, const AVCodec *codec, const WeftImage *picture,
                             WeftError *error) {
    int limit = WEFT_MAX_SIDE;
    if (strstr(codec->name, "nvenc"))
        limit = codec->id == AV_CODEC_ID_H264 ? 4096 : 8192;
    else if (is_delivery_codec(codec))
        limit = 16384;
    if (MAX(picture->width, picture->height) > limit)
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "%s: the picture is %dx%d, and %s takes %d pixels a side; make it smaller, "
                    "or choose another codec, such as ffv1 in a .mkv",
                    name, picture->width, picture->height, codec->name, limit);
    return WEFT_OK;
}

/* FFmpeg's list of a container's codecs is complete only for an MP4. Any other container's refusal
 * shows when it is opened. */
static bool refuses_codec(const AVOutputFormat *container, enum AVCodecID codec) {
    if (!strcmp(container->name, "webm"))
        return !word_in_list(avcodec_get_name(codec), "vp8 vp9 av1");
    return !strcmp(container->name, "mp4") &&
           !avformat_query_codec(container, codec, FF_COMPLIANCE_UNOFFICIAL);
}

WeftStatus encoding_choose(const char *name, const WeftWriterParams *params, WeftImage *picture,
                           Encoding *encoding, WeftError *error) {
    const AVOutputFormat *container = encoding->container = find_container(name);
    if (!container || container->video_codec == AV_CODEC_ID_NONE ||
        !strcmp(container->name, "image2"))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: no file type that weft writes has this extension; try .jpg, .png, .tif, "
                    ".mp4, .mkv or .raw",
                    name);
    const WeftFormat wanted = params->format ? params->format : picture->format;
    if (weft_format_info(wanted)->group_samples)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: no video can hold %s", name,
                    weft_format_info(wanted)->name);
    const AVCodec *codec = encoding->codec =
        params->codec ? avcodec_find_encoder_by_name(params->codec)
                      : default_codec(container, weft_format_info(wanted)->depth > 8);
    const AVCodecDescriptor *family =
        params->codec ? avcodec_descriptor_get_by_name(params->codec) : NULL;
    if (!codec && family)
        codec = encoding->codec = avcodec_find_encoder(family->id);
    if (!codec || codec->type != AVMEDIA_TYPE_VIDEO)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: FFmpeg has no video encoder %s; ffmpeg -encoders lists them", name,
                    params->codec ? params->codec : "for this file type");
    if (refuses_codec(container, codec->id))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: this file type cannot hold %s; try a .mkv",
                    name, avcodec_get_name(codec->id));
    TRY(check_size(name, codec, picture, error));

    encoding->pix_fmt = choose_pix_fmt(encoding, params, wanted);
    const WeftFormat stored = format_nearest_av(encoding->pix_fmt);
    const int depth = av_pix_fmt_desc_get(encoding->pix_fmt)->comp[0].depth;
    if (params->format && (!has_same_sampling(params->format, stored) ||
                           (depth > 10 && depth < weft_format_info(stored)->depth)))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: %s cannot store %s; the nearest is %s",
                    name, codec->name, weft_format_info(params->format)->name,
                    av_get_pix_fmt_name(encoding->pix_fmt));
    WeftColor *color = &picture->color;
    if (weft_format_info(picture->format)->model != WEFT_MODEL_YUV) {
        enum { BT2020_PRIMARIES = 9 };
        color->matrix =
            color->primaries == BT2020_PRIMARIES ? WEFT_MATRIX_BT2020 : WEFT_MATRIX_BT709;
        color->range = WEFT_RANGE_LIMITED;
    }
    /* Motion JPEG and YUV4MPEG cannot be tagged with another colour coding, so they get the one
     * that players assume. */
    if (codec->id == AV_CODEC_ID_MJPEG) {
        color->range = WEFT_RANGE_FULL;
        color->siting = WEFT_SITING_CENTRE;
    }
    if (codec->id == AV_CODEC_ID_MJPEG ||
        (!strcmp(container->name, "yuv4mpegpipe") && stored != picture->format))
        color->matrix = WEFT_MATRIX_BT601;
    picture->format = stored;
    return WEFT_OK;
}

WeftStatus video_choose_format(const char *name, const WeftWriterParams *params, WeftImage *picture,
                               WeftError *error) {
    Encoding encoding;
    return encoding_choose(name, params, picture, &encoding, error);
}
