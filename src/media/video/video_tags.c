/* Gives a video the tags of its source, and names those that it cannot hold. */
#include "media/video/video_tags.h"

#include "base/h273.h"
#include "base/util.h"
#include "media/names.h"
#include "media/video/chapter_marks.h"
#include "media/video/options.h"

#include <libavutil/avstring.h>
#include <libavutil/timecode.h>

/* Moves a timecode to the sink's first frame, and counts it at the sink's rate. */
static bool move_timecode(const char *given, const Source *source, const Sink *sink,
                          char text[AV_TIMECODE_STR_SIZE]) {
    const AVRational from = {source->own_rate.frames, source->own_rate.seconds},
                     to = {sink->params.rate.frames, sink->params.rate.seconds};
    AVTimecode first, moved;
    if (av_timecode_init_from_string(&first, from, given, NULL) < 0)
        return false;
    const double seconds =
        fmod(first.start / av_q2d(from) + sink->params.metadata_start, 2 * 86400);
    const bool drops =
        first.flags & AV_TIMECODE_FLAG_DROPFRAME && to.den == 1001 && to.num % 30000 == 0;
    if (!(seconds >= 0 && seconds * av_q2d(to) < INT_MAX / 2) ||
        av_timecode_init(&moved, to,
                         AV_TIMECODE_FLAG_24HOURSMAX | drops * AV_TIMECODE_FLAG_DROPFRAME,
                         (int)lround(seconds * av_q2d(to)), NULL) < 0)
        return false;
    av_timecode_make_string(&moved, text, 0);
    return true;
}

/* FFmpeg would take a date without a zone to be in this machine's. Its reading is stored as it is
 * instead, as cameras do. */
static int write_zone(AVDictionary **tags, const TagOrigin *origin) {
    char text[DATE_TEXT_BYTES];
    Date stored, local;
    if (!date_parse(value_of(*tags, "creation_time"), 0, &stored))
        return 0;
    stored = (Date){stored.microseconds - stored.zone_minutes * INT64_C(60000000), 0, true};
    date_format(&stored, text);
    const int code = av_dict_set(tags, "creation_time", text, 0);
    if (!tag_origin_date(origin, &local) ||
        (!local.has_zone && local.microseconds == stored.microseconds))
        return code;
    date_format(&local, text);
    return code | av_dict_set(tags, LOCAL_DATE_KEY, text, AV_DICT_DONT_OVERWRITE);
}

static int move_times(AVDictionary **tags, const TagOrigin *origin, const Sink *sink) {
    static const char *const dates[] = {"creation_time", "date", "date_recorded", LOCAL_DATE_KEY};
    const double start = origin->seconds;
    char text[DATE_TEXT_BYTES];
    int code = 0;
    for (int index = 0; index < COUNT_OF(dates) && start != 0; index++) {
        Date date;
        if (!date_parse(value_of(*tags, dates[index]), start, &date))
            continue;
        date_format(&date, text);
        code |= av_dict_set(tags, dates[index], text, 0);
    }
    const char *timecode = value_of(*tags, "timecode");
    if (!timecode)
        return code;
    const bool is_moved = move_timecode(timecode, origin->source, sink, text);
    if (!is_moved)
        SINK_WARN(sink, "gets no timecode, since %s does not fit the frame rate", timecode);
    return code | av_dict_set(tags, "timecode", is_moved ? text : NULL, 0);
}

/* Returns the common keys that a container holds, or NULL if it holds any key. */
static const char *held_keys(const AVOutputFormat *container) {
    if (container_is_mp4(container) ||
        word_in_list(container->name, "matroska webm nut ogg ogv asf"))
        return NULL;
    if (av_strstart(container->name, "mxf", NULL))
        return "creation_time timecode";
    if (!strcmp(container->name, "flv"))
        return "timecode location make model artist copyright title description comment";
    return !strcmp(container->name, "avi")               ? "timecode artist copyright title comment"
           : word_in_list(container->name, "mpegts hls") ? "title"
                                                         : "";
}

WeftStatus video_tags_check_title(const char *name, const AVOutputFormat *container,
                                  const WeftWriterParams *params, WeftError *error) {
    const char *held = held_keys(container);
    if (params->title && held && !word_in_list("title", held))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: this type of file holds no title; try an .mp4 or .mkv", name);
    return WEFT_OK;
}

static void append(char *list, size_t size, const char *item) {
    av_strlcatf(list, size, "%s%s", *list ? ", " : "", item);
}

static void warn_of_tags(const Muxer *muxer, const Source *source) {
    const Sink *sink = muxer->sink;
    char lost[160] = "";
    const char *held = held_keys(muxer->format->oformat);
    if (held)
        metadata_name_lost(&source->metadata, held, lost, sizeof lost);
    const char *advice = *lost ? "try an .mp4 or .mkv" : "keep that file";
    if (source->has_other_xmp && !muxer->is_rewritten) {
        append(lost, sizeof lost, "XMP");
        advice = "write an ordinary .mp4 or .mov file";
    }
    if (source->has_other_iptc) {
        append(lost, sizeof lost, "IPTC");
        advice = "keep that file";
    }
    if (*lost)
        SINK_WARN(sink, "this file type cannot hold the %s of %s; %s", lost, source->info.name,
                  advice);
    if (source->left_out)
        SINK_WARN(sink, "the %s of %s is left out; keep that file if you need it", source->left_out,
                  source->info.name);
}

static void warn_of_color(const AVOutputFormat *container, const Sink *sink) {
    const WeftColor color = sink->picture.color;
    char name[COLOR_NAME_BYTES];
    if (color_is_hdr(color) && word_in_list(container->name, "gif apng yuv4mpegpipe"))
        SINK_WARN(sink, "this file type cannot say that it is HDR, so it will look washed out; try "
                        "an .mp4 or .mkv");
    else if (color.primaries && !color_is_ordinary(color) &&
             word_in_list(container->name, "gif yuv4mpegpipe"))
        SINK_WARN(sink,
                  "this file type cannot say that its colours are %s, so they will look "
                  "wrong; try an .mp4 or .mkv",
                  color_name(color, name));
}

static void warn_of_tracks(const Muxer *muxer, const Source *source) {
    char lost[160] = "";
    if (source->mark_count && !chapter_marks_are_held(muxer))
        append(lost, sizeof lost, "chapter marks");
    for (const WeftStreamInfo *const *track = source->info.streams; track && *track; track++)
        if (word_in_list((*track)->kind, "subtitle data") &&
            !word_in_list((*track)->codec, "tmcd text"))
            append(lost, sizeof lost, (*track)->codec);
    if (*lost)
        SINK_WARN(muxer->sink, "does not get the other tracks of %s (%s); keep that file",
                  source->info.name, lost);
}

static int copy_side_data(AVFormatContext *format, const Source *source, const Sink *sink) {
    AVStream *stream = format->streams[0];
    int code = stream_copy_side_data(stream, AV_PKT_DATA_STEREO3D, source->stereo_layout);
    if (source->info.picture.color.transfer != sink->picture.color.transfer)
        return code;
    const bool has_levels = source->mastering_display.bytes || source->light_level.bytes;
    if (has_levels && !container_is_mp4(format->oformat) &&
        !word_in_list(format->oformat->name, "matroska webm") &&
        stream->codecpar->codec_id != AV_CODEC_ID_HEVC)
        SINK_WARN(sink, "this file type cannot hold the HDR10 levels of %s; try an .mp4 or .mkv",
                  source->info.name);
    code |= stream_copy_side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, source->light_level);
    return code | stream_copy_side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
                                        source->mastering_display);
}

static int carry_tags(const Muxer *muxer) {
    const Sink *sink = muxer->sink;
    AVFormatContext *format = muxer->format;
    if (!sink->params.metadata)
        return 0;
    const Source *source = reader_source(sink->params.metadata);
    TagOrigin origin;
    tag_origin_open(&origin, sink);
    if (!name_is_url(sink->name)) {
        warn_of_tags(muxer, origin.source);
        warn_of_tracks(muxer, source);
    }
    warn_of_color(format->oformat, sink);
    const bool is_done = options_add(&format->metadata, origin.source->info.metadata) >= 0 &&
                         move_times(&format->metadata, &origin, sink) >= 0 &&
                         write_zone(&format->metadata, &origin) >= 0 &&
                         copy_side_data(format, source, sink) >= 0;
    tag_origin_close(&origin);
    return is_done ? 0 : AVERROR(ENOMEM);
}

int video_tags_write(const Muxer *muxer) {
    const char *title = muxer->sink->params.title;
    const int code = carry_tags(muxer);
    return code < 0 || !title ? code : av_dict_set(&muxer->format->metadata, "title", title, 0);
}
