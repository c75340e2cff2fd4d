#include "media/video/av.h"

#include "base/image.h"
#include "media/names.h"
#include "media/pixels.h"

#include <dlfcn.h>
#include <libavdevice/version.h>
#include <libavutil/hwcontext.h>
#include <libswscale/swscale.h>

#define SIDE_DATA_IS_IN_PARAMETERS (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100))

/* FFmpeg's status codes are few, and the true cause of a failure is often only in its log. */
static _Thread_local char logged_error[200];

static void log_line(void *context, int level, const char *format, va_list arguments) {
    if ((level & 0xff) <= AV_LOG_ERROR && !*logged_error) {
        va_list copy;
        va_copy(copy, arguments);
        vsnprintf(logged_error, sizeof logged_error, format, copy);
        va_end(copy);
        size_t length = strcspn(logged_error, "\n");
        while (length && strchr(". !", logged_error[length - 1]))
            length--;
        logged_error[length] = 0;
    }
    av_log_default_callback(context, level, format, arguments);
}

void ffmpeg_set_verbose(bool verbose) {
    av_log_set_level(verbose ? AV_LOG_WARNING : AV_LOG_QUIET);
    av_log_set_callback(log_line);
}

void av_forget_errors(void) {
    *logged_error = 0;
}

const char *av_cause(int code) {
    if (code == AVERROR_EXIT)
        return "no answer came";
    const bool is_vague = code == AVERROR_EXTERNAL || code == AVERROR_UNKNOWN || code == -1 ||
                          code == AVERROR_INVALIDDATA || code == AVERROR_PATCHWELCOME ||
                          code == AVERROR(EINVAL) || code == AVERROR(ENOSYS) ||
                          code == AVERROR(ERANGE) || code == AVERROR(EIO);
    if (code == AVERROR_EXTERNAL && !*logged_error)
        return "the codec's library refuses these settings or data";
    if (!is_vague || !*logged_error)
        av_strerror(code, logged_error, sizeof logged_error);
    return logged_error;
}

/* libavdevice is loaded only on demand, since it brings in SDL and OpenGL. It is never unloaded,
 * since FFmpeg keeps pointers into it. */
bool av_load_devices(void) {
    void *library = dlopen("libavdevice.so." AV_STRINGIFY(LIBAVDEVICE_VERSION_MAJOR), RTLD_NOW);
    void (*register_all)(void) =
        library ? (void (*)(void))dlsym(library, "avdevice_register_all") : NULL;
    if (register_all)
        register_all();
    return register_all;
}

WeftStatus av_fail(WeftError *error, int code, const char *name, const char *what) {
    const WeftStatus status =
        code == AVERROR(ENOMEM) ? WEFT_ERROR_MEMORY
        : code == AVERROR_EXIT  ? WEFT_ERROR_CANCELLED
        : code == AVERROR_INVALIDDATA || code == AVERROR_EOF || code == AVERROR(EINVAL)
            ? WEFT_ERROR_DATA
            : WEFT_ERROR_IO;
    error_set(error, status, "%s: %s: %s", name, what, av_cause(code));
    av_forget_errors();
    return status;
}

bool container_is_mp4(const AVOutputFormat *container) {
    return word_in_list(container->name, "mp4 mov ipod 3gp 3g2 psp f4v");
}

WeftFormat format_from_av(enum AVPixelFormat format) {
    if (format == AV_PIX_FMT_YUVJ420P || format == AV_PIX_FMT_YUVJ422P)
        return format == AV_PIX_FMT_YUVJ420P ? WEFT_FORMAT_YUV420P : WEFT_FORMAT_YUV422P;
    return format == AV_PIX_FMT_YUVJ444P ? WEFT_FORMAT_YUV444P
                                         : weft_format_find(av_get_pix_fmt_name(format));
}

enum AVPixelFormat format_to_av(WeftFormat format) {
    return av_get_pix_fmt(weft_format_info(format)->name);
}

WeftFormat format_nearest_av(enum AVPixelFormat format) {
    static const WeftFormat planar[3][3] = {
        {WEFT_FORMAT_YUV444P, WEFT_FORMAT_YUV422P, WEFT_FORMAT_YUV420P},
        {WEFT_FORMAT_YUV444P10, WEFT_FORMAT_YUV422P10, WEFT_FORMAT_YUV420P10},
        {WEFT_FORMAT_YUV444P16, WEFT_FORMAT_YUV422P16, WEFT_FORMAT_YUV420P16}};
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    const int depth = layout->comp[0].depth;
    /* Headerless output keeps its input's layout, and scripts count on RGB from these. */
    const bool is_deep_bgr = format == AV_PIX_FMT_BGR48LE || format == AV_PIX_FMT_BGRA64LE;
    if (format_from_av(format) && !is_deep_bgr)
        return format_from_av(format);
    if (layout->flags & AV_PIX_FMT_FLAG_BAYER)
        return format_from_av(av_pix_fmt_swap_endianness(format));
    if (layout->flags & AV_PIX_FMT_FLAG_PAL)
        return WEFT_FORMAT_RGB24;
    if (layout->flags & AV_PIX_FMT_FLAG_ALPHA)
        return format_of_channels(4, depth > 8);
    if (layout->nb_components == 1 || layout->flags & AV_PIX_FMT_FLAG_RGB)
        return format_of_channels(layout->nb_components, depth > 8);
    const int halvings = layout->log2_chroma_w ? 1 + (layout->log2_chroma_h > 0) : 0;
    return planar[(depth > 8) + (depth > 10)][halvings];
}

WeftColor color_from_av(const AVFrame *frame) {
    const enum AVColorSpace space = frame->colorspace;
    const bool is_full = frame->color_range == AVCOL_RANGE_JPEG ||
                         !strncmp(av_get_pix_fmt_name(frame->format), "yuvj", 4);
    WeftColor color = {.range = is_full ? WEFT_RANGE_FULL : WEFT_RANGE_LIMITED};
    if (space == AVCOL_SPC_BT709 || space == AVCOL_SPC_SMPTE240M)
        color.matrix = WEFT_MATRIX_BT709;
    else if (space == AVCOL_SPC_BT470BG || space == AVCOL_SPC_SMPTE170M || space == AVCOL_SPC_FCC)
        color.matrix = WEFT_MATRIX_BT601;
    else if (space == AVCOL_SPC_BT2020_NCL || space == AVCOL_SPC_BT2020_CL)
        color.matrix = WEFT_MATRIX_BT2020;
    if (frame->chroma_location == AVCHROMA_LOC_CENTER)
        color.siting = WEFT_SITING_CENTRE;
    else if (frame->chroma_location == AVCHROMA_LOC_TOPLEFT)
        color.siting = WEFT_SITING_TOP_LEFT;
    /* FFmpeg numbers transfer functions and primaries as H.273 does. */
    color.transfer = frame->color_trc == AVCOL_TRC_UNSPECIFIED ? 0 : (int)frame->color_trc;
    color.primaries =
        frame->color_primaries == AVCOL_PRI_UNSPECIFIED ? 0 : (int)frame->color_primaries;
    return color;
}

void color_to_av(const WeftImage *picture, AVCodecContext *codec) {
    static const enum AVColorSpace spaces[] = {[WEFT_MATRIX_BT601] = AVCOL_SPC_SMPTE170M,
                                               [WEFT_MATRIX_BT709] = AVCOL_SPC_BT709,
                                               [WEFT_MATRIX_BT2020] = AVCOL_SPC_BT2020_NCL};
    static const enum AVChromaLocation locations[] = {[WEFT_SITING_LEFT] = AVCHROMA_LOC_LEFT,
                                                      [WEFT_SITING_CENTRE] = AVCHROMA_LOC_CENTER,
                                                      [WEFT_SITING_TOP_LEFT] =
                                                          AVCHROMA_LOC_TOPLEFT};
    const WeftColor color = image_color(picture);
    const WeftFormatInfo *format = weft_format_info(picture->format);
    codec->color_range = color.range == WEFT_RANGE_FULL ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    /* Pictures that came without a matrix leave without one, since ours would be a guess. */
    if (format->model == WEFT_MODEL_YUV && picture->color.matrix)
        codec->colorspace = spaces[color.matrix];
    else if (format->model == WEFT_MODEL_RGB)
        codec->colorspace = AVCOL_SPC_RGB;
    if (format->chroma_shift_x)
        codec->chroma_sample_location = locations[color.siting];
    if (color.transfer)
        codec->color_trc = (enum AVColorTransferCharacteristic)color.transfer;
    if (color.primaries)
        codec->color_primaries = (enum AVColorPrimaries)color.primaries;
}

void av_frame_planes(const AVFrame *frame, WeftImage *image) {
    for (int plane = 0; weft_image_rows(image, plane); plane++)
        image->planes[plane] = (WeftPlane){frame->data[plane], 0, (size_t)frame->linesize[plane]};
}

static void free_av_frame(void *frame) {
    av_frame_free((AVFrame **)&frame);
}

WeftStatus frame_from_av(const WeftImage *picture, AVFrame *source, Frame **frame,
                         WeftError *error) {
    WeftImage image = *picture;
    image.memory = source->hw_frames_ctx ? WEFT_MEMORY_CUDA : WEFT_MEMORY_HOST;
    av_frame_planes(source, &image);
    AVFrame *owner = av_frame_alloc();
    if (!owner)
        return FAIL_MEMORY(error);
    av_frame_move_ref(owner, source);
    return frame_wrap(&image, free_av_frame, owner, frame, error);
}

int av_frame_download(AVFrame *frame) {
    AVFrame *copy = av_frame_alloc();
    int code = copy ? av_hwframe_transfer_data(copy, frame, 0) : AVERROR(ENOMEM);
    if (code >= 0 && (code = av_frame_copy_props(copy, frame)) >= 0) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, copy);
    }
    av_frame_free(&copy);
    return code;
}

static void unref_buffer(void *frame, uint8_t *data) {
    (void)data;
    frame_unref((Frame **)&frame);
}

int frame_to_av(Frame *frame, AVFrame *target) {
    const WeftImage *image = &frame->image;
    target->buf[0] = av_buffer_create(image_row(image, 0, 0), weft_image_packed_bytes(image),
                                      unref_buffer, frame, 0);
    if (!target->buf[0])
        return AVERROR(ENOMEM);
    frame_ref(frame);
    for (int plane = 0; weft_image_rows(image, plane); plane++) {
        target->data[plane] = image_row(image, plane, 0);
        target->linesize[plane] = (int)image->planes[plane].stride;
    }
    target->extended_data = target->data;
    return 0;
}

/* A Bayer format is passed to swscale as grey, since it would otherwise be demosaiced. */
static enum AVPixelFormat bayer_as_gray(enum AVPixelFormat format) {
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    if (!(layout->flags & AV_PIX_FMT_FLAG_BAYER))
        return format;
    return layout->comp[0].step == 1            ? AV_PIX_FMT_GRAY8
           : layout->flags & AV_PIX_FMT_FLAG_BE ? AV_PIX_FMT_GRAY16BE
                                                : AV_PIX_FMT_GRAY16LE;
}

int av_convert_frame(struct SwsContext **scaler, AVFrame *frame, enum AVPixelFormat layout,
                     int width, int height, bool full_range) {
    *scaler = sws_getCachedContext(
        *scaler, frame->width, frame->height, bayer_as_gray(frame->format), width, height,
        bayer_as_gray(layout), SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_BITEXACT,
        NULL, NULL, NULL);
    if (!*scaler)
        return AVERROR(ENOSYS);
    const int *matrix = sws_getCoefficients(frame->colorspace);
    sws_setColorspaceDetails(*scaler, matrix, full_range, matrix, full_range, 0, 1 << 16, 1 << 16);
    AVFrame *converted = av_frame_alloc();
    if (!converted)
        return AVERROR(ENOMEM);
    converted->format = layout;
    converted->width = width;
    converted->height = height;
    int code = av_frame_get_buffer(converted, 0);
    if (code >= 0)
        code = sws_scale(*scaler, (const uint8_t *const *)frame->data, frame->linesize, 0,
                         frame->height, converted->data, converted->linesize);
    av_frame_unref(frame);
    av_frame_move_ref(frame, converted);
    av_frame_free(&converted);
    return code;
}

Blob stream_side_data(const AVStream *stream, enum AVPacketSideDataType type) {
#if SIDE_DATA_IS_IN_PARAMETERS
    const AVPacketSideData *found = av_packet_side_data_get(
        stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, type);
    return found ? (Blob){found->data, found->size} : (Blob){0};
#else
    Blob found = {0};
    found.data = av_stream_get_side_data(stream, type, &found.bytes);
    return found;
#endif
}

int stream_copy_side_data(AVStream *stream, enum AVPacketSideDataType type, Blob data) {
    if (!data.bytes)
        return 0;
    void *copy = av_memdup(data.data, data.bytes);
    return copy ? stream_add_side_data(stream, type, copy, data.bytes) : AVERROR(ENOMEM);
}

int stream_add_side_data(AVStream *stream, enum AVPacketSideDataType type, void *data,
                         size_t bytes) {
#if SIDE_DATA_IS_IN_PARAMETERS
    AVCodecParameters *codec = stream->codecpar;
    const bool added = av_packet_side_data_add(&codec->coded_side_data, &codec->nb_coded_side_data,
                                               type, data, bytes, 0);
#else
    const bool added = av_stream_add_side_data(stream, type, data, bytes) >= 0;
#endif
    if (!added)
        av_free(data);
    return added ? 0 : AVERROR(ENOMEM);
}
