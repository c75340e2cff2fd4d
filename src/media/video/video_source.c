/* Reads timed frames from videos, from streams, and from the stills that only FFmpeg can decode. */
#include "base/util.h"
#include "media/clock.h"
#include "media/names.h"
#include "media/video/audio_source.h"
#include "media/video/decoder.h"
#include "media/video/spherical.h"

#include <math.h>

/* If a live stream's timestamps fall this far behind our clock, they are taken to have jumped. */
#define LIVE_JUMP_SECONDS 1.0
/* A file that ends this long before its stated duration is taken to be truncated. */
#define SHORTFALL_SECONDS 1.0

typedef struct Video {
    Chapters chapters;
    Demuxer demuxer;
    Decoder decoder;
    AVPacket *packet;
    AVFrame *decoded;
    Frame *pending; /* Opening and seeking read one frame ahead, which waits here. */
    WeftView view;
    /* Adding this to a time in the recording gives the source's time. */
    double time_offset;
    double last_time;     /* This is the time of the last frame that was decoded. */
    bool has_time_offset; /* A frame has been decoded, so `time_offset` is known. */
    /* An undamaged frame has been decoded since the decoder was opened. */
    bool has_good_frame;
    /* Damage was found, and is reported once the frames before it have been given out. */
    bool is_damaged;
} Video;

static double period_of(const Source *source) {
    return rate_seconds(source->info.rate, 1);
}

static WeftStatus fail_damaged(const Source *source, const char *what, WeftError *error) {
    const Video *video = source->state;
    const char *name = video->chapters.list[video->demuxer.chapter].name;
    const Demuxer *demuxer = &video->demuxer;
    if (!video->has_time_offset && demuxer->pipe && strstr(demuxer->format->iformat->name, "mp4"))
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: is damaged, or an MP4 with its index at the end, which cannot be piped; "
                    "name the file",
                    name);
    if (source->info.still || !video->has_time_offset)
        return FAIL(error, WEFT_ERROR_DATA, "%s: is damaged or cut off", name);
    return FAIL(error, WEFT_ERROR_DATA, "%s: %s at %.3f s", name, what,
                video->last_time + period_of(source));
}

/* Gives the decoder its next packet, or tells it that there is none. */
static WeftStatus send_packet(Source *source, WeftError *error) {
    Video *video = source->state;
    Demuxer *demuxer = &video->demuxer;
    AVPacket *packet = video->packet;
    int code;
    /* An empty packet means a repeated frame. It is skipped, since a decoder would take it for
     * damage or for the end. */
    while ((code = demuxer_read(demuxer, packet)) >= 0 &&
           (packet->stream_index != demuxer->video->index || !packet->size)) {
        if (source->audio && source->audio->is_queued &&
            (video->has_time_offset || !source->info.live))
            audio_source_push(source->audio, demuxer, packet, video->time_offset);
        av_packet_unref(packet);
    }
    if (code == AVERROR_EXIT || code == AVERROR(ENOMEM))
        return av_fail(error, code, source->info.name, "cannot read on");
    const bool is_strict = !source->info.live && (video->has_good_frame || source->info.still);
    /* Transport streams that were concatenated also have packets marked as corrupt, so for them the
     * decoder decides whether there is damage. */
    if (code >= 0 && is_strict && packet->flags & AV_PKT_FLAG_CORRUPT &&
        !strcmp(demuxer->format->iformat->name, "mpegts")) {
        SOURCE_WARN(source, "has a break at about %.3f s", video->last_time);
        packet->flags &= ~AV_PKT_FLAG_CORRUPT;
    }
    if (code >= 0)
        code = is_strict && packet->flags & AV_PKT_FLAG_CORRUPT
                   ? AVERROR_INVALIDDATA
                   : avcodec_send_packet(video->decoder.codec, packet);
    const bool was_read = packet->data;
    av_packet_unref(packet);
    if (code >= 0 || (was_read && !is_strict))
        return WEFT_OK;
    if (code != AVERROR_EOF && !source->info.live)
        video->is_damaged = true;
    avcodec_send_packet(video->decoder.codec, NULL);
    return WEFT_OK;
}

static WeftStatus restart_decoder(Source *source, WeftError *error) {
    Video *video = source->state;
    video->has_good_frame = false;
    video->is_damaged = false;
    return decoder_open(&video->decoder, source, video->demuxer.video, error);
}

/* Checks that the chapter was whole and opens the next. `more` tells whether there was a next
 * one. */
static WeftStatus end_chapter(Source *source, bool *more, WeftError *error) {
    Video *video = source->state;
    Demuxer *demuxer = &video->demuxer;
    const double stated = source->info.seekable ? demuxer_stated_duration(demuxer) : 0;
    const double end = video->chapters.list[demuxer->chapter].start + stated + video->time_offset;
    if (video->is_damaged)
        return fail_damaged(source, "is damaged", error);
    if (stated > 0 && video->has_good_frame && video->last_time + SHORTFALL_SECONDS < end &&
        avio_feof(demuxer->format->pb) && video->last_time + 4 * period_of(source) < end)
        return fail_damaged(source, "is cut off", error);
    if (!(*more = demuxer->chapter + 1 < video->chapters.count))
        return WEFT_OK;
    TRY(demuxer_open(demuxer, demuxer->chapter + 1, error));
    return restart_decoder(source, error);
}

/* Decodes the next frame into `video->decoded`, which is left empty at the end. */
static WeftStatus decode(Source *source, WeftError *error) {
    Video *video = source->state;
    AVFrame *decoded = video->decoded;
    for (bool more = true; more;) {
        const int code = avcodec_receive_frame(video->decoder.codec, decoded);
        const bool is_flawed =
            code < 0 || decoded->decode_error_flags || decoded->flags & AV_FRAME_FLAG_CORRUPT;
        if (code == AVERROR(EAGAIN))
            TRY(send_packet(source, error));
        else if (code == AVERROR_EOF)
            TRY(end_chapter(source, &more, error));
        else if (code == AVERROR(ENOMEM))
            return FAIL_MEMORY(error);
        else if (!is_flawed || (code >= 0 && source->info.live && video->has_good_frame))
            break;
        else if (video->has_good_frame && !source->info.live)
            return fail_damaged(source, "is damaged", error);
    }
    return WEFT_OK;
}

static bool has_stamps(const Video *video) {
    return !(video->demuxer.format->iformat->flags & AVFMT_NOTIMESTAMPS) &&
           video->demuxer.video->start_time != AV_NOPTS_VALUE;
}

/* Returns a frame's time in the source. A live frame cannot come from the future, so the offset is
 * lowered until the frames with the least delay are exactly on time. */
static double time_of(Source *source, const AVFrame *decoded) {
    Video *video = source->state;
    const double next = video->has_time_offset ? video->last_time + period_of(source) : 0;
    const double stamp =
        decoded->best_effort_timestamp == AV_NOPTS_VALUE || !has_stamps(video)
            ? next - video->time_offset
            : demuxer_time(&video->demuxer, video->demuxer.video, decoded->best_effort_timestamp);
    const double time = stamp + video->time_offset;
    if (source->info.live) {
        const double now = clock_now() - source->epoch;
        if (!video->has_good_frame || time > now || time < now - LIVE_JUMP_SECONDS)
            video->time_offset = now - stamp;
    } else if (!video->has_time_offset || (video->has_good_frame && time < video->last_time - 1)) {
        /* The timestamps of concatenated files start again at each join. */
        video->time_offset = next - stamp;
    }
    video->has_time_offset = true;
    return stamp + video->time_offset;
}

static WeftStatus read_frame(Source *source, Frame **frame, WeftError *error) {
    Video *video = source->state;
    if (video->pending) {
        *frame = video->pending;
        video->pending = NULL;
        return WEFT_OK;
    }
    av_frame_unref(video->decoded);
    TRY(decode(source, error));
    if (!video->decoded->width)
        return WEFT_OK;
    video->last_time = time_of(source, video->decoded);
    video->has_good_frame = true;
    TRY(decoder_deliver(&video->decoder, source, video->decoded, frame, error));
    (*frame)->time = video->last_time;
    (*frame)->duration = period_of(source);
    return WEFT_OK;
}

/* A demuxer may seek to a point past the time, or to one from which nothing can be decoded for a
 * while. The seek is then repeated from further back. */
static WeftStatus seek(Source *source, double time, WeftError *error) {
    Video *video = source->state;
    if (video->demuxer.was_interrupted || !video->demuxer.video)
        TRY(demuxer_open(&video->demuxer, video->demuxer.chapter, error));
    for (double margin = has_stamps(video) ? 0 : INFINITY;; margin = 4 * margin + 0.5) {
        const double target = MAX(time - margin, 0);
        frame_unref(&video->pending);
        TRY(demuxer_seek(&video->demuxer, target > 0 ? target - video->time_offset : 0, error));
        TRY(restart_decoder(source, error));
        video->has_time_offset = target > 0;
        Frame *first = NULL;
        const WeftStatus status = read_frame(source, &first, error);
        video->pending = first;
        if (target <= 0 || status == WEFT_ERROR_CANCELLED || (first && first->time <= time))
            return status;
    }
}

static WeftStatus reconnect(Source *source, WeftError *error) {
    Video *video = source->state;
    /* A sender that is not back yet is not reported as bad data, which would give a warning. */
    const WeftStatus status = demuxer_open(&video->demuxer, 0, error);
    return status ? (status == WEFT_ERROR_DATA ? WEFT_ERROR_IO : status)
                  : restart_decoder(source, error);
}

static bool is_replaced(const Source *source, const char *output) {
    const Chapters *chapters = &((const Video *)source->state)->chapters;
    for (int index = 0; index < chapters->count; index++)
        if (name_replaces(output, chapters->list[index].name))
            return true;
    return false;
}

static void close_video(Source *source) {
    Video *video = source->state;
    frame_unref(&video->pending);
    av_packet_free(&video->packet);
    av_frame_free(&video->decoded);
    decoder_close(&video->decoder);
    demuxer_close(&video->demuxer);
    audio_source_destroy(source->audio);
    source->audio = NULL;
    chapters_release(&video->chapters);
    free(video);
}

static double stream_start_time(const AVStream *stream) {
    return stream->start_time == AV_NOPTS_VALUE
               ? 0
               : (double)stream->start_time * av_q2d(stream->time_base);
}

static bool audio_streams_match(const AVStream *first, const AVStream *later) {
    return !later || (first && audio_is_compatible(first->codecpar, later->codecpar));
}

/* Finds each chapter's start, which is where the pictures of the one before end, however long its
 * audio is. */
static WeftStatus measure_chapters(Source *source, Demuxer *other, WeftError *error) {
    Video *video = source->state;
    const AVCodecParameters *first = video->demuxer.video->codecpar;
    double start = 0;
    for (int index = 0; index < video->chapters.count; index++) {
        Chapter *chapter = &video->chapters.list[index];
        TRY(demuxer_open(other, index, error));
        const AVCodecParameters *own = other->video->codecpar;
        if (own->width != first->width || own->height != first->height)
            return FAIL(error, WEFT_ERROR_DATA, "%s: is %dx%d, and the first chapter is %dx%d",
                        chapter->name, own->width, own->height, first->width, first->height);
        if (!audio_streams_match(video->demuxer.audio, other->audio))
            SOURCE_WARN(source,
                        "the sound of %s is not of the first chapter's kind, and is left out",
                        chapter->name);
        chapter->first_timestamp = stream_start_time(other->video);
        chapter->start = start;
        double end;
        TRY(demuxer_find_end(other, period_of(source), &end, error));
        start += end - chapter->first_timestamp;
    }
    source->info.duration = start;
    return WEFT_OK;
}

static WeftStatus describe_time(Source *source, WeftError *error) {
    Video *video = source->state;
    Demuxer *demuxer = &video->demuxer;
    WeftMediaInfo *info = &source->info;
    const AVRational guess = av_guess_frame_rate(demuxer->format, demuxer->video, NULL);
    if (rate_is_valid((WeftRate){guess.num, guess.den}))
        info->rate = (WeftRate){guess.num, guess.den};
    info->seekable = demuxer_is_seekable(demuxer);
    video->chapters.list[0].first_timestamp = stream_start_time(demuxer->video);
    info->duration = info->live || info->still ? 0 : demuxer_stated_duration(demuxer);
    Demuxer other = {.source = source, .chapters = &video->chapters};
    const WeftStatus status =
        video->chapters.count > 1 ? measure_chapters(source, &other, error) : WEFT_OK;
    demuxer_close(&other);
    info->frame_count = llround(MIN(info->duration, MAX_SECONDS) / period_of(source));
    return status;
}

static bool is_one_picture(const Source *source, const Demuxer *demuxer) {
    const char *kind = demuxer->format->iformat->name;
    return (!strcmp(kind, "image2") || strstr(kind, "_pipe")) && demuxer_is_seekable(demuxer) &&
           demuxer->chapters->count == 1 && !name_has_extension(source->info.name, "mjpg mjpeg");
}

WeftStatus video_open(Source *source, WeftError *error) {
    WeftMediaInfo *info = &source->info;
    Video *video = source->state = calloc(1, sizeof *video);
    if (!video)
        return FAIL_MEMORY(error);
    source->close = close_video;
    if (!(video->packet = av_packet_alloc()) || !(video->decoded = av_frame_alloc()))
        return FAIL_MEMORY(error);
    info->live = name_is_camera_device(info->name) ||
                 (name_is_url(info->name) && !name_has_scheme(info->name, "http https file ftp"));
    TRY(chapters_find(&video->chapters, info->name, error));
    Demuxer *demuxer = &video->demuxer;
    *demuxer = (Demuxer){source, &video->chapters, .is_listening = strstr(info->name, "listen")};
    TRY(demuxer_open(demuxer, 0, error));
    info->live |=
        name_is_url(info->name) && !demuxer_is_seekable(demuxer) && demuxer->format->duration <= 0;
    info->still = is_one_picture(source, demuxer);
    const char *codec = avcodec_get_name(demuxer->video->codecpar->codec_id);
    if (WEFT_HAVE_VIPS && info->still && name_exists(info->name) &&
        word_in_list(codec, "mjpeg png tiff webp"))
        return WEFT_OK;

    TRY(describe_time(source, error));
    if ((info->has_sound = demuxer->audio))
        TRY(audio_source_create(demuxer, &source->audio, error));
    TRY(restart_decoder(source, error));
    source->epoch = clock_now();
    Frame *first = NULL;
    TRY(read_frame(source, &first, error));
    if (!(video->pending = first))
        return FAIL(error, WEFT_ERROR_DATA, "%s: has no picture that can be decoded", info->name);
    if (source->audio && !info->live)
        source->audio->time_offset = video->time_offset;
    info->video_streams = demuxer->video_streams;
    const AVRational aspect = av_guess_sample_aspect_ratio(demuxer->format, demuxer->video, NULL);
    if (aspect.num > 0)
        info->pixel_aspect = av_q2d(video->decoder.orientation >= 5 ? av_inv_q(aspect) : aspect);
    if (spherical_read(demuxer->video, &info->picture, &video->view))
        info->view = &video->view;
    source->read = read_frame;
    source->seek = seek;
    source->reconnect = reconnect;
    source->is_replaced = is_replaced;
    return WEFT_OK;
}
