/* Gives a video's frames whole and upright, from any time on. */
#include "base/util.h"
#include "media/video/video_source.h"

#include <math.h>

static WeftStatus start_deinterlacer(Source *source, const AVFrame *frame, WeftError *error) {
    Video *video = source->state;
    if (!video->was_interlaced)
        SOURCE_WARN(source, "is interlaced, so each pair of fields is made into one whole frame");
    video->was_interlaced = true;
    return deinterlacer_create(frame, video->decoder.codec->thread_count, source->info.name,
                               &video->deinterlacer, error);
}

/* Tells whether a frame holds two fields. Motion JPEG says so only in its container, and HEVC codes
 * each field as a picture of its own, which FFmpeg does not join to the other. */
static bool has_two_fields(Source *source, AVFrame *frame) {
    Video *video = source->state;
    const AVCodecParameters *codec = video->demuxer.video->codecpar;
    if (frame->width && codec->codec_id == AV_CODEC_ID_MJPEG &&
        codec->field_order > AV_FIELD_PROGRESSIVE && !frame_is_interlaced(frame))
        frame_mark_interlaced(frame, codec->field_order == AV_FIELD_TT ||
                                         codec->field_order == AV_FIELD_TB);
    if (source->info.still || !frame_is_interlaced(frame))
        return false;
    if (codec->codec_id != AV_CODEC_ID_HEVC)
        return true;
    if (!video->was_interlaced)
        SOURCE_WARN(source, "is interlaced HEVC, whose fields come as pictures of half the height; "
                            "weave and deinterlace it with ffmpeg first");
    video->was_interlaced = true;
    return false;
}

/* Gives the next whole frame in `video->decoded`, which is left empty at the end. Frames pass the
 * deinterlacer from the first interlaced one on. */
static WeftStatus decode_whole(Source *source, WeftError *error) {
    Video *video = source->state;
    AVFrame *frame = video->decoded, *next = video->unfiltered;
    av_frame_unref(frame);
    for (;;) {
        const int code = video->deinterlacer ? deinterlacer_receive(video->deinterlacer, frame)
                                             : AVERROR(EAGAIN);
        if (code >= 0)
            return WEFT_OK;
        if (code == AVERROR_EOF)
            deinterlacer_destroy(&video->deinterlacer);
        if (code == AVERROR_EOF && !next->width)
            return WEFT_OK;
        if (code != AVERROR_EOF && code != AVERROR(EAGAIN))
            return av_fail(error, code, source->info.name, "cannot be deinterlaced");
        if (!next->width)
            TRY(video_decode(source, next, error));
        const bool is_interlaced = has_two_fields(source, next);
        if (next->hw_frames_ctx && is_interlaced)
            TRY_AV(av_frame_download(next), source->info.name, "cannot fetch a frame from the GPU");
        if (!video->deinterlacer && !is_interlaced) {
            av_frame_move_ref(frame, next);
            return WEFT_OK;
        }
        if (!video->deinterlacer)
            TRY(start_deinterlacer(source, next, error));
        /* At the end, or before a frame of another kind, the deinterlacer is flushed. */
        TRY_AV(deinterlacer_send(video->deinterlacer,
                                 deinterlacer_fits(video->deinterlacer, next) ? next : NULL),
               source->info.name, "cannot be deinterlaced");
    }
}

WeftStatus video_read(Source *source, Frame **frame, WeftError *error) {
    Video *video = source->state;
    if (video->pending) {
        *frame = video->pending;
        video->pending = NULL;
        return WEFT_OK;
    }
    const WeftStatus status = decode_whole(source, error);
    if (status)
        av_frame_unref(video->unfiltered);
    if (status || !video->decoded->width)
        return status;
    const double time = (double)video->decoded->best_effort_timestamp * 1e-9;
    if (!source->info.picture.format && av_frame_copy_props(video->first_tags, video->decoded) < 0)
        return FAIL_MEMORY(error);
    TRY(decoder_deliver(&video->decoder, source, video->decoded, frame, error));
    (*frame)->time = time;
    (*frame)->duration = video_period(source);
    return WEFT_OK;
}

/* A demuxer may seek to a point past the time, or to one from which nothing can be decoded for a
 * while. The seek is then repeated from further back. */
WeftStatus video_seek(Source *source, double time, WeftError *error) {
    Video *video = source->state;
    if (video->demuxer.was_interrupted || !video->demuxer.video)
        TRY(demuxer_open(&video->demuxer, video->demuxer.chapter, error));
    /* The deinterlacer gives the same frame only if it has seen the one before. */
    if (video->was_interlaced)
        time -= video_period(source);
    for (double margin = video_has_stamps(video) ? 0 : INFINITY;; margin = 4 * margin + 0.5) {
        const double target = MAX(time - margin, 0);
        frame_unref(&video->pending);
        TRY(demuxer_seek(&video->demuxer, target > 0 ? target - video->time_offset : 0, error));
        TRY(video_restart_decoder(source, error));
        video->has_time_offset = target > 0;
        Frame *first = NULL;
        const WeftStatus status = video_read(source, &first, error);
        video->pending = first;
        if (target <= 0 || status == WEFT_ERROR_CANCELLED || (first && first->time <= time))
            return status;
    }
}
