/* Writes frames to a video file or a live stream. */
#include "base/util.h"
#include "media/clock.h"
#include "media/names.h"
#include "media/pixels.h"
#include "media/video/audio_muxer.h"
#include "media/video/encoder.h"
#include "media/video/spherical.h"
#include "media/video/video_tags.h"

#include <libswscale/swscale.h>

typedef struct VideoSink {
    Muxer muxer;
    AudioMuxer audio[MAX_SOUND_TRACKS];
    int audio_count;
    AVCodecContext *encoder;
    AVStream *stream;
    AVFrame *frame;
    AVPacket *packet;
    struct SwsContext *scaler;
    int64_t end;        /* This is the step that follows the last one in the file. */
    bool shares_frames; /* The encoder is given the writer's frames, with no copy. */
    bool has_failed;
} VideoSink;

static WeftStatus advance_audio(VideoSink *video, double time, bool is_end, WeftError *error) {
    for (int track = 0; track < video->audio_count; track++)
        TRY(audio_muxer_advance(&video->audio[track], time, is_end, error));
    return WEFT_OK;
}

/* Sends a frame to the encoder and writes the packets that come out. A NULL frame flushes it. */
static WeftStatus encode(Sink *sink, const AVFrame *frame, WeftError *error) {
    VideoSink *video = sink->state;
    AVPacket *packet = video->packet;
    av_forget_errors();
    int code = avcodec_send_frame(video->encoder, frame);
    while (code >= 0 && (code = avcodec_receive_packet(video->encoder, packet)) >= 0) {
        const int64_t end = MAX(video->end, packet->pts + 1), due = packet->dts;
        packet->duration = 1;
        TRY(muxer_write(&video->muxer, video->stream, packet, video->encoder->time_base, error));
        video->end = end;
        TRY(advance_audio(video, rate_seconds(sink->params.rate, due), false, error));
    }
    if (code != AVERROR(EAGAIN) && code != AVERROR_EOF)
        return av_fail(error, code, sink->name, "cannot encode it");
    return WEFT_OK;
}

static WeftStatus alloc_cuda_frame(Sink *sink, Frame **frame, WeftError *error) {
    const VideoSink *video = sink->state;
    AVFrame *buffer = av_frame_alloc();
    const int code =
        buffer ? av_hwframe_get_buffer(video->encoder->hw_frames_ctx, buffer, 0) : AVERROR(ENOMEM);
    const WeftStatus status =
        code < 0 ? av_fail(error, code, sink->name, "cannot allocate a frame on the GPU")
                 : frame_from_av(&sink->picture, buffer, frame, error);
    av_frame_free(&buffer);
    return status;
}

/* These encoders read each frame into buffers of their own, so its rows may lie anywhere. FFmpeg's
 * own encoders and swscale need rows that are aligned and padded. */
static bool takes_any_rows(const AVCodec *codec) {
    return word_in_list(codec->name, "libx264 libx265 libvpx-vp9 h264_nvenc hevc_nvenc av1_nvenc");
}

/* Makes `video->frame` show the pixels of `source`, and copies them only if the encoder needs
 * it. */
static int fill_frame(VideoSink *video, Frame *source) {
    const AVCodecContext *encoder = video->encoder;
    const WeftImage *image = &source->image;
    AVFrame *frame = video->frame;
    if (encoder->hw_frames_ctx)
        return av_frame_ref(frame, source->owner);
    if (video->shares_frames) {
        frame->width = encoder->width;
        frame->height = encoder->height;
        return frame_to_av(source, frame);
    }
    const bool fits = format_from_av(encoder->pix_fmt) == image->format;
    if (!fits || !av_frame_is_writable(frame)) {
        av_frame_unref(frame);
        frame->format = format_to_av(image->format);
        frame->width = encoder->width;
        frame->height = encoder->height;
        if (av_frame_get_buffer(frame, 0) < 0)
            return AVERROR(ENOMEM);
    }
    WeftImage rows = {.format = image->format, .width = frame->width, .height = frame->height};
    av_frame_planes(frame, &rows);
    pixels_copy(image, &rows);
    frame->colorspace = encoder->colorspace;
    return fits ? 0
                : av_convert_frame(&video->scaler, frame, encoder->pix_fmt, frame->width,
                                   frame->height, encoder->color_range == AVCOL_RANGE_JPEG);
}

static WeftStatus write_frame(Sink *sink, Frame *source, int64_t step, WeftError *error) {
    VideoSink *video = sink->state;
    const AVCodecContext *encoder = video->encoder;
    AVFrame *frame = video->frame;
    for (int track = 0; track < video->audio_count; track++)
        TRY(audio_muxer_turn(&video->audio[track], rate_seconds(sink->params.rate, step), error));
    TRY_AV(fill_frame(video, source), sink->name, "cannot encode it");
    frame->colorspace = encoder->colorspace;
    frame->chroma_location = encoder->chroma_sample_location;
    frame->format = encoder->pix_fmt;
    frame->color_range = encoder->color_range;
    frame->color_trc = encoder->color_trc;
    frame->color_primaries = encoder->color_primaries;
    frame->quality = encoder->global_quality;
    frame->pts = step;
    const WeftStatus status = encode(sink, frame, error);
    if (video->shares_frames)
        av_frame_unref(frame);
    video->has_failed |= status != WEFT_OK;
    return status;
}

/* Flushes the encoders and completes the file. After any failure, it skips the flush and completes
 * the file with what it already holds. */
static WeftStatus finish(Sink *sink, WeftError *error) {
    VideoSink *video = sink->state;
    if (!video->has_failed) {
        video->has_failed = true;
        WeftStatus status = encode(sink, NULL, error);
        const double end = rate_seconds(sink->params.rate, video->end);
        if (!status)
            status = advance_audio(video, end, true, error);
        if (status)
            return report_time(status, sink->name, end, error);
    }
    const int64_t frames = video->end;
    video->end = 0;
    if (!frames)
        return FAIL(error, WEFT_ERROR_IO, "%s: no frame has reached it", sink->name);
    return muxer_finish(&video->muxer, error);
}

static void close_sink(Sink *sink) {
    VideoSink *video = sink->state;
    for (int track = 0; track < video->audio_count; track++)
        audio_muxer_close(&video->audio[track]);
    muxer_close(&video->muxer);
    avcodec_free_context(&video->encoder);
    av_frame_free(&video->frame);
    av_packet_free(&video->packet);
    sws_freeContext(video->scaler);
    free(video);
}

WeftStatus video_check(const char *name, const WeftWriterParams *params, const WeftImage *picture,
                       WeftError *error) {
    Sink trial = {.name = name, .params = *params, .picture = *picture};
    Encoding encoding;
    TRY(encoding_choose(name, params, &trial.picture, &encoding, error));
    TRY(muxer_check_options(name, encoding.container, params->format_options, error));
    TRY(video_tags_check_title(name, encoding.container, params, error));
    return encoder_check(&trial, &encoding, error);
}

WeftStatus video_sink_open(Sink *sink, const WeftImage *given, WeftError *error) {
    VideoSink *video = sink->state = calloc(1, sizeof *video);
    if (!video)
        return FAIL_MEMORY(error);
    sink->write = write_frame;
    sink->finish = finish;
    sink->close = close_sink;
    Encoding encoding;
    WeftImage picture = *given;
    TRY(encoding_choose(sink->name, &sink->params, &picture, &encoding, error));
    TRY(video_tags_check_title(sink->name, encoding.container, &sink->params, error));
    const bool lends_on_device =
        sink->params.lends_on_device && !picture_needs_conversion(given, &sink->picture);
    TRY(encoder_open(sink, &encoding, lends_on_device ? sink->params.device : NULL, &video->encoder,
                     error));
    const AVCodecContext *encoder = video->encoder;
    const WeftImage encoded = {.format = format_from_av(encoder->pix_fmt),
                               .width = encoder->width,
                               .height = encoder->height};
    video->shares_frames = encoder->hw_frames_ctx || (takes_any_rows(encoding.codec) &&
                                                      pictures_match(&encoded, &sink->picture));
    if (encoder->hw_frames_ctx)
        sink->alloc_device_frame = alloc_cuda_frame;
    if (!(video->frame = av_frame_alloc()) || !(video->packet = av_packet_alloc()))
        return FAIL_MEMORY(error);
    TRY(muxer_create(&video->muxer, sink, encoding.container, error));
    AVStream *stream = video->stream = avformat_new_stream(video->muxer.format, NULL);
    if (!stream || avcodec_parameters_from_context(stream->codecpar, video->encoder) < 0 ||
        spherical_write(stream, sink, encoding.container) < 0 ||
        video_tags_write(&video->muxer) < 0)
        return FAIL_MEMORY(error);
    stream->time_base = video->encoder->time_base;
    stream->avg_frame_rate = video->encoder->framerate;
    stream->sample_aspect_ratio = video->encoder->sample_aspect_ratio;
    /* Apple's players accept HEVC only with the tag hvc1. */
    if (encoding.codec->id == AV_CODEC_ID_HEVC && word_in_list(encoding.container->name, "mp4 mov"))
        stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    AudioSource *track = sink->params.sound ? reader_source(sink->params.sound)->audio : NULL;
    for (; track; track = track->next)
        TRY(audio_muxer_open(&video->audio[video->audio_count++], &video->muxer, track, error));
    return muxer_start(&video->muxer, error);
}
