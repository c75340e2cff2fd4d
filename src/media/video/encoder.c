#include "media/video/encoder.h"

#include "base/cpu_level.h"
#include "base/util.h"
#include "media/names.h"
#include "media/video/cuda_frames.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>

enum { MAX_THREADS = 16, KEY_FRAME_SECONDS = 2 };

/* Encoders hold back up to about 30 frames, which a crash would lose. Below this rate that is too
 * long, so they are told to hold back none. */
enum { LOWEST_RATE_WITH_LOOKAHEAD = 20 };

typedef struct Preset {
    const char *encoders;
    const char *options, *live_options, *no_lookahead_options;
} Preset;

/* At these settings a panorama stays sharp even when a player enlarges a tenth of it. */
static const Preset presets[] = {
    {"libx264", "crf=18,preset=veryfast", "tune=zerolatency", "tune=zerolatency"},
    {"libx265", "crf=20,preset=veryfast,x265-params=log-level\\=none", "tune=zerolatency",
     "tune=zerolatency"},
    {"libvpx-vp9", "crf=24,b=0,row-mt=1,cpu-used=4", "deadline=realtime", "lag-in-frames=0"},
    {"h264_nvenc hevc_nvenc av1_nvenc", "rc=vbr,cq=19,b=0", "tune=ll", ""},
    {"mpeg4 mpeg1video mpeg2video mjpeg", "flags=+qscale,global_quality=236", "", ""},
};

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

/* Players of these codecs can be relied on to support only 4:2:0. */
static bool is_delivery_codec(const AVCodec *codec) {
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

/* Televisions read HDR10's levels from the HEVC stream and not from the container. x265 takes
 * chromaticities in units of 1/50000, in the order green, blue, red. */
static int add_hdr10_levels(const Sink *sink, AVDictionary **options) {
    const Source *source = sink->params.metadata ? reader_source(sink->params.metadata) : NULL;
    if (!source || source->info.picture.color.transfer != sink->picture.color.transfer)
        return 0;
    const AVMasteringDisplayMetadata *display = source->mastering_display.data;
    const AVContentLightMetadata *light = source->light_level.data;
    char text[256] = "";
    if (display && display->has_primaries && display->has_luminance) {
        const AVRational *points[] = {display->display_primaries[1], display->display_primaries[2],
                                      display->display_primaries[0], display->white_point};
        const char *const names[] = {"master-display=G", "B", "R", "WP"};
        for (int index = 0; index < COUNT_OF(points); index++)
            av_strlcatf(text, sizeof text, "%s(%.0f,%.0f)", names[index],
                        5e4 * av_q2d(points[index][0]), 5e4 * av_q2d(points[index][1]));
        av_strlcatf(text, sizeof text, "L(%.0f,%.0f):", 1e4 * av_q2d(display->max_luminance),
                    1e4 * av_q2d(display->min_luminance));
    }
    if (light)
        av_strlcatf(text, sizeof text, "max-cll=%u,%u:", light->MaxCLL, light->MaxFALL);
    char *joined = av_asprintf("%s%s", text, av_dict_get(*options, "x265-params", NULL, 0)->value);
    return joined ? av_dict_set(options, "x265-params", joined, AV_DICT_DONT_STRDUP_VAL)
                  : AVERROR(ENOMEM);
}

static int gather_options(const Sink *sink, const AVCodec *codec, AVDictionary **options) {
    int code = 0;
    for (const Preset *preset = presets; preset < presets + COUNT_OF(presets); preset++)
        if (word_in_list(codec->name, preset->encoders)) {
            code |= av_dict_parse_string(options, preset->options, "=", ",", 0);
            if (name_is_url(sink->name))
                code |= av_dict_parse_string(options, preset->live_options, "=", ",", 0);
            if (sink->params.rate.frames / sink->params.rate.seconds < LOWEST_RATE_WITH_LOOKAHEAD)
                code |= av_dict_parse_string(options, preset->no_lookahead_options, "=", ",", 0);
        }
    for (const char *const *given = sink->params.codec_options; given && *given; given++) {
        char key[128];
        const int length = (int)strcspn(*given, "=");
        snprintf(key, sizeof key, "%.*s", length, *given);
        /* The ffmpeg command's stream specifier is dropped, so that "b:v" sets the encoder's
         * "b". */
        key[strcspn(key, ":")] = 0;
        /* A bit rate or a fixed quantizer from the caller replaces the preset's rate control. */
        if (word_in_list(key, "b qp")) {
            av_dict_set(options, "crf", NULL, 0);
            av_dict_set(options, "cq", NULL, 0);
            av_dict_set(options, "flags", NULL, 0);
        }
        /* NVENC reads a quantizer only in its constant mode. */
        const AVDictionaryEntry *mode = av_dict_get(*options, "rc", NULL, 0);
        if (!strcmp(key, "qp") && mode && !strcmp(mode->value, "vbr"))
            code |= av_dict_set(options, "rc", "constqp", 0);
        code |= av_dict_set(options, key, *given + length + ((*given)[length] != 0), 0);
    }
    return code || strcmp(codec->name, "libx265") != 0 ? code : add_hdr10_levels(sink, options);
}

static WeftStatus start(const Sink *sink, AVCodecContext *encoder, AVDictionary **options,
                        WeftError *error) {
    static const char *const own_options[] = {"video_size", "pixel_format", "time_base"};
    const AVCodec *codec = encoder->codec;
    if (gather_options(sink, codec, options) < 0)
        return FAIL_MEMORY(error);
    for (int index = 0; index < COUNT_OF(own_options); index++)
        if (av_dict_get(*options, own_options[index], NULL, 0))
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "%s: %s follows from the frames, and cannot be set as a codec option",
                        sink->name, own_options[index]);
    const char *format =
        av_get_pix_fmt_name(encoder->hw_frames_ctx ? encoder->sw_pix_fmt : encoder->pix_fmt);
    av_forget_errors();
    const int code = avcodec_open2(encoder, codec, options);
    if (code == AVERROR(ENOMEM))
        return FAIL_MEMORY(error);
    if (code < 0 && strstr(codec->name, "nvenc") && code != AVERROR(EINVAL) &&
        code != AVERROR(ERANGE))
        return FAIL(error, WEFT_ERROR_DEVICE, "%s: %s cannot start: %s; try another codec",
                    sink->name, codec->name, av_cause(code));
    /* A sink that only checks the options has a size and a format that nobody asked for. */
    if (code < 0 && !sink->write)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: %s refuses its options: %s", sink->name,
                    codec->name, av_cause(code));
    if (code < 0)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: %s cannot start on %dx%d %s: %s; try another size, codec or codec option, "
                    "or verbose output for its own message",
                    sink->name, codec->name, encoder->width, encoder->height, format,
                    av_cause(code));
    const AVDictionaryEntry *unknown = av_dict_get(*options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    if (unknown)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "%s: %s has no option %s; ffmpeg -h encoder=%s lists them", sink->name,
                    codec->name, unknown->key, codec->name);
    return WEFT_OK;
}

WeftStatus encoder_open(const Sink *sink, const Encoding *encoding, WeftDevice *device,
                        AVCodecContext **result, WeftError *error) {
    AVCodecContext *encoder = *result = avcodec_alloc_context3(encoding->codec);
    if (!encoder)
        return FAIL_MEMORY(error);
    const WeftFormatInfo *format = weft_format_info(sink->picture.format);
    const WeftRate rate = sink->params.rate;
    const bool needs_even =
        encoding->codec->id == AV_CODEC_ID_H264 || encoding->codec->id == AV_CODEC_ID_HEVC;
    encoder->width = ROUND_UP(sink->picture.width, 1 << (needs_even * format->chroma_shift_x));
    encoder->height = ROUND_UP(sink->picture.height, 1 << (needs_even * format->chroma_shift_y));
    const bool is_padded =
        encoder->width != sink->picture.width || encoder->height != sink->picture.height;
    if (is_padded)
        SINK_WARN(sink, "%s needs an even size, so the edge is repeated to make %dx%d",
                  encoding->codec->name, encoder->width, encoder->height);
    if (sink->params.quality != DEFAULT_QUALITY)
        SINK_WARN(sink, "the quality is a still's; a video's is a codec option, such as crf=23");
    encoder->pix_fmt = encoding->pix_fmt;
    if (!is_padded && format_from_av(encoder->pix_fmt) == sink->picture.format &&
        (encoder->hw_frames_ctx = cuda_frames_for_encoder(device, encoder))) {
        encoder->sw_pix_fmt = encoder->pix_fmt;
        encoder->pix_fmt = AV_PIX_FMT_CUDA;
    }
    encoder->framerate = (AVRational){rate.frames, rate.seconds};
    encoder->time_base = av_inv_q(encoder->framerate);
    encoder->sample_aspect_ratio = av_d2q(sink->params.pixel_aspect, UINT16_MAX);
    if (is_delivery_codec(encoding->codec))
        encoder->gop_size = MAX(KEY_FRAME_SECONDS * (rate.frames / rate.seconds), 1);
    encoder->thread_count =
        MIN(sink->params.threads ? sink->params.threads : cpu_core_count(), MAX_THREADS);
    if (sink->params.settles)
        encoder->thread_type = FF_THREAD_SLICE;
    if (encoding->container->flags & AVFMT_GLOBALHEADER)
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    color_to_av(&sink->picture, encoder);
    AVDictionary *options = NULL;
    const WeftStatus status = start(sink, encoder, &options, error);
    av_dict_free(&options);
    return status;
}

static WeftStatus try_to_open(const Sink *sink, const Encoding *encoding, WeftError *error) {
    AVCodecContext *encoder = NULL;
    const WeftStatus status = encoder_open(sink, encoding, NULL, &encoder, error);
    avcodec_free_context(&encoder);
    return status;
}

WeftStatus encoder_check(const Sink *sink, const Encoding *encoding, WeftError *error) {
    const char *const *options = sink->params.codec_options;
    if (!sink->params.codec && !(options && *options))
        return WEFT_OK;
    Sink trial = *sink;
    trial.params.warn = NULL;
    trial.params.threads = 1;
    WeftError failure;
    WeftStatus status = try_to_open(&trial, encoding, &failure);
    /* Some options, such as a crop or a number of slices, need a large picture. */
    if (status == WEFT_ERROR_UNSUPPORTED) {
        trial.picture.width = 4096;
        trial.picture.height = 2048;
        status = try_to_open(&trial, encoding, &failure);
    }
    /* If the encoder fails without the options too, the size or the rate may be the cause. */
    trial.params.codec_options = NULL;
    if (!status || (status == WEFT_ERROR_UNSUPPORTED && try_to_open(&trial, encoding, NULL)))
        return WEFT_OK;
    return FAIL(error, status, "%s", failure.message);
}
