/* Turns a video's packets into timed frames, through chapters and up to any damage. */
#include "base/util.h"
#include "media/video/video_source.h"

#include <math.h>

/* If a live stream's timestamps fall this far behind our clock, they are taken to have jumped. */
#define LIVE_JUMP_SECONDS 1.0
/* A live input must give its first picture within this long, which is more than any key frame
 * takes. */
#define FIRST_PICTURE_SECONDS 30.0
/* One break shows in several packets, so another is reported only after this long. */
#define BREAK_SECONDS 1.0

bool video_has_stamps(const Video *video) {
    const Demuxer *demuxer = &video->demuxer;
    return demuxer->is_camera || (!(demuxer->format->iformat->flags & AVFMT_NOTIMESTAMPS) &&
                                  demuxer->video->start_time != AV_NOPTS_VALUE);
}

WeftStatus video_restart_decoder(Source *source, WeftError *error) {
    Video *video = source->state;
    video->has_good_frame = video->needs_key_frame = video->is_damaged = video->is_draining = false;
    video->other_pictures = 0;
    video->other_position = 0;
    deinterlacer_destroy(&video->deinterlacer);
    av_frame_unref(video->unfiltered);
    return decoder_open(&video->decoder, source, video->demuxer.video, error);
}

static const char *chapter_name(const Video *video) {
    return video->chapters.list[video->demuxer.chapter].name;
}

static void warn_of_break(Source *source) {
    Video *video = source->state;
    const double time = video->last_time;
    if (video->has_good_frame && time >= source->needed_from &&
        (video->last_break == 0 || fabs(time - video->last_break) > BREAK_SECONDS)) {
        SOURCE_WARN(source,
                    "has a break at about %.3f s, where its clock jumps or packets are "
                    "missing; check that it is still in step after that",
                    time);
        video->last_break = time;
    }
}

/* A transport stream may change its tracks at any time after it has been opened. */
static void note_other_packet(Source *source, const AVPacket *packet) {
    Video *video = source->state;
    const Demuxer *demuxer = &video->demuxer;
    const AVStream *stream = demuxer->format->streams[packet->stream_index];
    if (stream != demuxer->video && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO) {
        video->other_pictures++;
        video->other_position = packet->pos;
    }
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO || video->has_other_sound)
        return;
    const AudioSource *audio = source->audio;
    while (audio && stream != demuxer->audio[audio->track])
        audio = audio->next;
    /* The sound of later chapters was compared when they were measured. */
    if (demuxer->chapter || (audio && audio_is_compatible(audio->codec, stream->codecpar)))
        return;
    video->has_other_sound = true;
    if (audio)
        SOURCE_WARN(source,
                    "its sound changes its codec or rate at about %.0f s, and is left out while it "
                    "differs; treat the parts separately",
                    video->last_time);
    else
        SOURCE_WARN(source,
                    "a sound track that starts at about %.0f s is left out; to have it found, give "
                    "the input "
                    "options analyzeduration and probesize large values",
                    video->last_time);
}

/* Reads up to the next packet of the video. An empty one means a repeated frame. It is skipped,
 * since a decoder would take it for damage or for the end. */
static int read_packet(Source *source) {
    Video *video = source->state;
    Demuxer *demuxer = &video->demuxer;
    AVPacket *packet = video->packet;
    const int jumps = demuxer->clock.tracks[0].jumps;
    int code;
    while ((code = demuxer_read(demuxer, packet)) >= 0 &&
           (packet->stream_index != demuxer->video->index || !packet->size)) {
        note_other_packet(source, packet);
        if (source->audio && source->audio->is_queued &&
            (video->has_time_offset || !source->info.live))
            audio_source_push(source->audio, demuxer, packet, video->time_offset);
        av_packet_unref(packet);
    }
    /* A stream's last packet is given out only at the end of the file, wherever it lies. */
    if (code >= 0 && packet->pos > video->other_position)
        video->other_pictures = 0;
    if (demuxer->clock.tracks[0].jumps != jumps)
        warn_of_break(source);
    return code;
}

/* Gives the decoder its next packet, or tells it that there is none. */
static WeftStatus send_packet(Source *source, WeftError *error) {
    Video *video = source->state;
    AVPacket *packet = video->packet;
    if (source->info.live && !video->has_time_offset &&
        clock_now() > source->epoch + FIRST_PICTURE_SECONDS)
        return FAIL(error, WEFT_ERROR_DATA, "%s: has sent no picture that can be decoded in %.0f s",
                    source->info.name, FIRST_PICTURE_SECONDS);
    int code = read_packet(source);
    if (code == AVERROR_EXIT || code == AVERROR(ENOMEM))
        return av_fail(error, code, source->info.name, "cannot read on");
    const bool is_strict = !source->info.live && (video->has_good_frame || source->info.still);
    /* Transport streams that were concatenated also have packets marked as corrupt, so for them the
     * decoder decides whether there is damage. */
    if (code >= 0 && !strcmp(video->demuxer.format->iformat->name, "mpegts")) {
        if (is_strict && packet->flags & AV_PKT_FLAG_CORRUPT)
            warn_of_break(source);
        packet->flags &= ~AV_PKT_FLAG_CORRUPT;
    }
    if (code >= 0)
        code = !source->info.live && packet->flags & AV_PKT_FLAG_CORRUPT
                   ? AVERROR_INVALIDDATA
                   : avcodec_send_packet(video->decoder.codec, packet);
    const bool was_read = packet->data;
    av_packet_unref(packet);
    if (code == AVERROR_PATCHWELCOME && !video->has_time_offset)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: FFmpeg cannot decode this kind of %s",
                    chapter_name(video), video->decoder.codec->codec->name);
    video->needs_key_frame |= code < 0 && !video->has_good_frame;
    if (code >= 0 || (was_read && !is_strict))
        return WEFT_OK;
    if (code != AVERROR_EOF && !source->info.live)
        video->is_damaged = true;
    video->is_draining = true;
    /* A decoder with several threads may report the damage of an earlier packet only now. */
    code = avcodec_send_packet(video->decoder.codec, NULL);
    video->is_damaged |= code < 0 && code != AVERROR_EOF && is_strict;
    return WEFT_OK;
}

/* Checks that the chapter was whole and opens the next. `more` tells whether there was a next
 * one. */
static WeftStatus end_chapter(Source *source, bool *more, WeftError *error) {
    Video *video = source->state;
    Demuxer *demuxer = &video->demuxer;
    const double end = video->last_time + video_period(source);
    *more = demuxer->chapter + 1 < video->chapters.count;
    const double next =
        *more ? video->chapters.list[demuxer->chapter + 1].start + video->time_offset : INFINITY;
    if (video->has_good_frame && next > source->needed_from + video_period(source) / 2 &&
        demuxer_is_cut_off(demuxer, video_period(source))) {
        source->intact_from = *more ? next : 0;
        return FAIL(error, WEFT_ERROR_DATA, "%s: is cut off at %.3f s", chapter_name(video), end);
    }
    if (video->other_pictures * video_period(source) > BREAK_SECONDS && !source->info.live)
        SOURCE_WARN(source,
                    "its video ends at %.3f s, and another that goes on after that is left out; "
                    "name the parts as chapters, as in a.ts+b.ts",
                    end);
    if (*more) {
        TRY(demuxer_open(demuxer, demuxer->chapter + 1, error));
        video->has_good_frame = video->is_draining = false;
        return decoder_open(&video->decoder, source, demuxer->video, error);
    }
    /* A last frame may last long, which some file types show only in their stated duration. */
    const Chapter *chapter = &video->chapters.list[demuxer->chapter];
    const double stated =
        demuxer->clock.may_jump || !source->info.seekable ? 0 : demuxer_stated_duration(demuxer);
    if (video_has_stamps(video) && !source->info.live)
        source->end = MAX(stated, demuxer->clock.tracks[0].end - chapter->first_timestamp) +
                      chapter->start + video->time_offset;
    return WEFT_OK;
}

static bool is_key_frame(const AVFrame *frame) {
#ifdef AV_FRAME_FLAG_KEY
    return frame->flags & AV_FRAME_FLAG_KEY;
#else
    return frame->key_frame;
#endif
}

/* Decodes the next frame. It is left empty at the end, and at damage, which sets `is_damaged`. */
static WeftStatus decode(Source *source, AVFrame *frame, WeftError *error) {
    Video *video = source->state;
    for (bool more = true; more;) {
        const int code = avcodec_receive_frame(video->decoder.codec, frame);
        const bool is_flawed = code < 0 || frame->decode_error_flags ||
                               frame->flags & AV_FRAME_FLAG_CORRUPT ||
                               (video->needs_key_frame && !is_key_frame(frame));
        if (code == AVERROR(EAGAIN)) {
            TRY(send_packet(source, error));
        } else if (code == AVERROR_EOF && !video->is_damaged) {
            TRY(end_chapter(source, &more, error));
        } else if (code == AVERROR(ENOMEM)) {
            return FAIL_MEMORY(error);
        } else if (!is_flawed || (code >= 0 && source->info.live && video->has_good_frame)) {
            video->needs_key_frame = false;
            return WEFT_OK;
        } else if (code == AVERROR_EOF || (video->has_good_frame && !source->info.live)) {
            video->is_damaged = true;
            break;
        } else {
            video->needs_key_frame = !video->has_good_frame;
        }
    }
    av_frame_unref(frame);
    return WEFT_OK;
}

/* Returns a frame's time in the source. A live frame cannot come from the future, so the offset is
 * lowered until the frames with the least delay are exactly on time. */
static double time_of(Source *source, const AVFrame *decoded) {
    Video *video = source->state;
    const double shown_for = video_period(source) * (1 + video->repeated_fields / 2.0);
    const double next = video->has_time_offset ? video->last_time + shown_for : 0;
    const double stamp =
        decoded->best_effort_timestamp == AV_NOPTS_VALUE || !video_has_stamps(video)
            ? next - video->time_offset
            : demuxer_time(&video->demuxer, video->demuxer.video, decoded->best_effort_timestamp);
    const double time = stamp + video->time_offset;
    if (source->info.live) {
        const double now = clock_now() - source->epoch;
        if (!video->has_good_frame || time > now || time < now - LIVE_JUMP_SECONDS)
            video->time_offset = now - stamp;
    } else if (!video->has_time_offset) {
        video->time_offset = -stamp;
    }
    video->has_time_offset = true;
    return stamp + video->time_offset;
}

/* Decodes the first intact frame after damage, or leaves the frame empty if there is none. A file
 * is read again from before the damage, since the decoder's threads may have taken packets past it.
 */
static WeftStatus decode_after_damage(Source *source, AVFrame *frame, WeftError *error) {
    Video *video = source->state;
    Demuxer *demuxer = &video->demuxer;
    const double last = video->last_time - video->time_offset;
    const bool rereads = source->info.seekable;
    if (rereads)
        TRY(demuxer_seek(demuxer, last, error));
    avcodec_flush_buffers(video->decoder.codec);
    video->has_good_frame = video->is_damaged = video->is_draining = false;
    video->needs_key_frame = true;
    for (;;) {
        TRY(decode(source, frame, error));
        /* What a decoder still holds at the end may be the damaged frame itself. */
        if (video->is_draining)
            av_frame_unref(frame);
        /* A frame without a timestamp may lie before the damage. */
        const int64_t stamp = frame->best_effort_timestamp;
        if (!frame->width || (stamp != AV_NOPTS_VALUE &&
                              demuxer_time(demuxer, demuxer->video, stamp) > last + TIME_EPSILON))
            return WEFT_OK;
        video->needs_key_frame = true;
    }
}

/* Damage that ends before the frames are needed is passed over. Any other is a failure. */
static WeftStatus pass_damage(Source *source, AVFrame *frame, WeftError *error) {
    Video *video = source->state;
    const Demuxer *demuxer = &video->demuxer;
    const char *name = chapter_name(video);
    if (!video->has_time_offset && demuxer->pipe && strstr(demuxer->format->iformat->name, "mp4"))
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: is damaged, or an MP4 with its index at the end, which cannot be piped; "
                    "name the file",
                    name);
    if (source->info.still || !video->has_time_offset)
        return FAIL(error, WEFT_ERROR_DATA, "%s: is damaged or cut off", name);
    const double start = video->last_time + video_period(source);
    /* A pipe is not waited for only to make a message more helpful. */
    const bool looks_on =
        video_has_stamps(video) && (source->info.seekable || start < source->needed_from);
    const WeftStatus status = looks_on ? decode_after_damage(source, frame, error) : WEFT_OK;
    if (status == WEFT_ERROR_CANCELLED)
        return status;
    if (status || !frame->width)
        return FAIL(error, WEFT_ERROR_DATA, "%s: is damaged at %.3f s%s", name, start,
                    looks_on ? ", or cut off there" : "");
    const double end = time_of(source, frame);
    if (end <= source->needed_from + video_period(source) / 2)
        return WEFT_OK;
    source->intact_from = end;
    return FAIL(error, WEFT_ERROR_DATA, "%s: is damaged at %.3f s and until %.3f s", name, start,
                end);
}

WeftStatus video_decode(Source *source, AVFrame *frame, WeftError *error) {
    Video *video = source->state;
    TRY(decode(source, frame, error));
    if (!frame->width && video->is_damaged)
        TRY(pass_damage(source, frame, error));
    if (!frame->width)
        return WEFT_OK;
    if (video->is_rate_guessed && video->has_time_offset) {
        video->is_rate_guessed = false;
        SOURCE_WARN(source, "holds no frame rate, so %.4g a second is assumed; give its rate",
                    1 / video_period(source));
    }
    const double time = time_of(source, frame);
    video->last_time = CLAMP(time, -MAX_SECONDS, MAX_SECONDS);
    video->has_good_frame = true;
    video->repeated_fields = frame->repeat_pict;
    frame->best_effort_timestamp = llround(video->last_time * 1e9);
    return WEFT_OK;
}
