/* Opens an encoder with weft's settings and the caller's. */
#include "media/video/encoder.h"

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
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: %s refuses its options: %s; try another codec or codec option, or verbose "
                    "output for its own message",
                    sink->name, codec->name, av_cause(code));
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
    encoder->thread_count = MIN(sink_threads(sink), MAX_THREADS);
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
