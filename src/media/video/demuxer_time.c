/* Seeks in a demuxer's file, and finds how long it is. */
#include "base/util.h"
#include "media/names.h"
#include "media/video/demuxer.h"

#include <libavutil/parseutils.h>

/* A file that ends this long before its stated duration may be truncated. */
#define SHORTFALL_SECONDS 1.0

double demuxer_time(const Demuxer *demuxer, const AVStream *stream, int64_t timestamp) {
    const Chapter *chapter = &demuxer->chapters->list[demuxer->chapter];
    return (double)timestamp * av_q2d(stream->time_base) - chapter->first_timestamp +
           chapter->start;
}

/* FFmpeg seeks in these files by bisecting their timestamps, which fails if the clock jumps. */
static bool must_be_scanned(const Demuxer *demuxer) {
    return word_in_list(demuxer->format->iformat->name, "mpegts mpeg");
}

/* Reads packets, without decoding them, to find the last key frame at or before the time. */
static int find_key_frame(Demuxer *demuxer, double time, AVPacket *packet) {
    const ClockTrack *clock = &demuxer->clock.tracks[0];
    int code;
    for (; (code = demuxer_read(demuxer, packet)) >= 0; av_packet_unref(packet)) {
        if (packet->stream_index != demuxer->video->index || packet->pts == AV_NOPTS_VALUE)
            continue;
        const double shown = demuxer_time(demuxer, demuxer->video, packet->pts);
        if (shown > time + SHORTFALL_SECONDS)
            break;
        if (shown <= time && packet->flags & AV_PKT_FLAG_KEY && packet->pos > 0)
            demuxer->sought = (KeyFrame){packet->pos, shown, clock->offset, clock->jumps};
    }
    return code == AVERROR_EXIT || code == AVERROR(ENOMEM) ? code : 0;
}

static WeftStatus go_to_sought(Demuxer *demuxer, WeftError *error) {
    const KeyFrame *key = &demuxer->sought;
    if (!key->position || av_seek_frame(demuxer->format, -1, key->position, AVSEEK_FLAG_BYTE) < 0)
        return demuxer_open(demuxer, demuxer->chapter, error);
    stream_clock_restart(&demuxer->clock, key->offset, key->jumps);
    return WEFT_OK;
}

static WeftStatus seek_by_scanning(Demuxer *demuxer, double time, WeftError *error) {
    if (demuxer->sought.time > time)
        demuxer->sought = (KeyFrame){0};
    TRY(go_to_sought(demuxer, error));
    AVPacket *packet = av_packet_alloc();
    const int code = packet ? find_key_frame(demuxer, time, packet) : AVERROR(ENOMEM);
    av_packet_free(&packet);
    TRY_AV(code, demuxer->source->info.name, "cannot seek in it");
    return go_to_sought(demuxer, error);
}

WeftStatus demuxer_seek(Demuxer *demuxer, double time, WeftError *error) {
    const Chapters *chapters = demuxer->chapters;
    int index = 0;
    while (index + 1 < chapters->count && chapters->list[index + 1].start <= time)
        index++;
    const Chapter *chapter = &chapters->list[index];
    /* Only reopening the file is sure to give its very first packets. */
    if (index != demuxer->chapter || !demuxer->video || time <= chapter->start)
        TRY(demuxer_open(demuxer, index, error));
    if (time <= chapter->start)
        return WEFT_OK;
    if (must_be_scanned(demuxer))
        return seek_by_scanning(demuxer, time, error);
    stream_clock_restart(&demuxer->clock, 0, 0);
    const double ticks =
        (time - chapter->start + chapter->first_timestamp) / av_q2d(demuxer->video->time_base);
    demuxer->deadline = 0;
    if (av_seek_frame(demuxer->format, demuxer->video->index, (int64_t)ticks,
                      AVSEEK_FLAG_BACKWARD) < 0)
        return demuxer_open(demuxer, index, error);
    return WEFT_OK;
}

double demuxer_stated_duration(const Demuxer *demuxer) {
    const AVStream *video = demuxer->video;
    if (demuxer->format->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE)
        return 0;
    if (video->duration > 0)
        return (double)video->duration * av_q2d(video->time_base);
    /* Matroska has a DURATION tag instead, which holds the time at which the stream ends. */
    const AVDictionaryEntry *tag = av_dict_get(video->metadata, "DURATION", NULL, 0);
    int64_t end;
    if (!tag || av_parse_time(&end, tag->value, 1) < 0)
        return 0;
    return MAX(
        (double)end / AV_TIME_BASE - demuxer->chapters->list[demuxer->chapter].first_timestamp, 0);
}

/* Reads an EBML number, whose first set bit gives its length. */
static int64_t read_ebml_size(AVIOContext *bytes) {
    const int first = avio_r8(bytes), length = 8 - av_log2((unsigned)first | 1);
    int64_t size = first & (0xff >> length);
    for (int byte = 1; byte < length; byte++)
        size = size << 8 | avio_r8(bytes);
    return size;
}

/* Matroska need not state how long its last frame lasts, but it does state its size in bytes. That
 * follows the EBML header and the segment's ID. */
static bool matroska_is_whole(AVIOContext *bytes) {
    enum { ID_BYTES = 4 };
    const int64_t position = avio_tell(bytes);
    avio_seek(bytes, ID_BYTES, SEEK_SET);
    avio_skip(bytes, read_ebml_size(bytes) + ID_BYTES);
    const int64_t size = read_ebml_size(bytes);
    const bool is_whole = size <= avio_size(bytes) - avio_tell(bytes);
    avio_seek(bytes, position, SEEK_SET);
    return is_whole;
}

/* FFmpeg skips what it cannot parse. After the last packet of an intact Matroska file there is only
 * its index and its tags, which take far fewer bytes than the missing time would. */
static bool ends_in_damage(const Demuxer *demuxer, double missing_share) {
    enum { BYTES_PER_CUE = 64, TAG_BYTES = 1024 };
    const int64_t size = avio_size(demuxer->format->pb);
    const int cues = avformat_index_get_entries_count(demuxer->video);
    return (double)(size - demuxer->read_until - BYTES_PER_CUE * (int64_t)cues - TAG_BYTES) >
           missing_share * (double)size / 2;
}

/* An FLV states only the duration of all its tracks together. */
static bool flv_is_cut_off(const Demuxer *demuxer) {
    double end = 0;
    for (int track = 0; track <= demuxer->audio_count; track++)
        end = MAX(end, demuxer->clock.tracks[track].end);
    return (double)demuxer->format->duration / AV_TIME_BASE > end + SHORTFALL_SECONDS;
}

bool demuxer_is_cut_off(const Demuxer *demuxer, double period) {
    const char *type = demuxer->format->iformat->name;
    if (!strcmp(type, "flv") && demuxer_is_seekable(demuxer))
        return flv_is_cut_off(demuxer);
    /* FFmpeg shortens an AVI's duration to the share of its bytes that is there. */
    if (!strcmp(type, "avi") && demuxer->video->duration > 0)
        return (double)(demuxer->video->nb_frames - demuxer->video->duration) *
                   av_q2d(demuxer->video->time_base) >
               SHORTFALL_SECONDS;
    const ClockTrack *clock = &demuxer->clock.tracks[0];
    const double stated = demuxer_stated_duration(demuxer);
    const double missing =
        demuxer->chapters->list[demuxer->chapter].first_timestamp + stated - clock->end;
    /* The duration of a file whose clock may jump comes from its last packets, and not from a
     * header. */
    if (demuxer->clock.may_jump || !demuxer_is_seekable(demuxer) || !stated ||
        !clock->has_started || missing < MAX(SHORTFALL_SECONDS, 3 * period) ||
        !avio_feof(demuxer->format->pb))
        return false;
    return !strstr(type, "matroska") || !matroska_is_whole(demuxer->format->pb) ||
           ends_in_damage(demuxer, missing / stated);
}

static int scan_to_end(Demuxer *demuxer, AVPacket *packet, double period, double *end) {
    const double tick = av_q2d(demuxer->video->time_base);
    int code;
    for (; (code = demuxer_read(demuxer, packet)) >= 0; av_packet_unref(packet)) {
        const int64_t stamp = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
        if (packet->stream_index == demuxer->video->index && !(packet->flags & AV_PKT_FLAG_DISCARD))
            *end =
                stamp == AV_NOPTS_VALUE ? *end + period : MAX(*end, (double)stamp * tick + period);
    }
    return code == AVERROR_EOF ? 0 : code;
}

WeftStatus demuxer_find_end(Demuxer *demuxer, double period, double *end, WeftError *error) {
    const Chapter *chapter = &demuxer->chapters->list[demuxer->chapter];
    const double near_end = demuxer_stated_duration(demuxer) - 5;
    if (near_end > 0 && !must_be_scanned(demuxer))
        av_seek_frame(
            demuxer->format, demuxer->video->index,
            (int64_t)((chapter->first_timestamp + near_end) / av_q2d(demuxer->video->time_base)),
            AVSEEK_FLAG_BACKWARD);
    AVPacket *packet = av_packet_alloc();
    *end = chapter->first_timestamp;
    const int code = packet ? scan_to_end(demuxer, packet, period, end) : AVERROR(ENOMEM);
    av_packet_free(&packet);
    TRY_AV(code, chapter->name, "cannot find its end");
    return WEFT_OK;
}
