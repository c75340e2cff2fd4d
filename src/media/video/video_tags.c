#include "media/video/video_tags.h"

#include "base/util.h"
#include "media/names.h"
#include "media/video/options.h"

#include <libavutil/avstring.h>
#include <libavutil/timecode.h>

/* These describe how the input was coded, which is not true of the output. */
static const char coding_keys[] =
    "major_brand minor_version compatible_brands encoder duration software filesize "
    "com.android.version com.android.capture.fps com.android.video.temporal_layers_count "
    "com.apple.quicktime.full-frame-rate-playback-intent spherical-video";

/* Phones keep the common tags under keys of their own. */
static const char *const aliases[][2] = {{"com.apple.quicktime.creationdate", "creation_time"},
                                         {"com.apple.quicktime.location.ISO6709", "location"},
                                         {"com.apple.quicktime.make", "make"},
                                         {"com.apple.quicktime.model", "model"},
                                         {"com.apple.quicktime.author", "artist"},
                                         {"com.android.manufacturer", "make"},
                                         {"com.android.model", "model"}};

static const char *value_of(const AVDictionary *tags, const char *key) {
    const AVDictionaryEntry *entry = av_dict_get(tags, key, NULL, 0);
    return entry ? entry->value : NULL;
}

/* FFmpeg repeats a tag that has a language, as in "location-eng". */
static bool repeats_another(const AVDictionary *tags, const AVDictionaryEntry *tag) {
    char key[64];
    const size_t length = strlen(tag->key);
    if (length < 5 || length > sizeof key || tag->key[length - 4] != '-')
        return false;
    av_strlcpy(key, tag->key, length - 3);
    return value_of(tags, key) && !strcmp(value_of(tags, key), tag->value);
}

WeftStatus video_tags_read(const AVFormatContext *format, const AVStream *video, Metadata *metadata,
                           WeftError *error) {
    const bool has_capitals = strstr(format->iformat->name, "matroska");
    for (const AVDictionaryEntry *tag = NULL; (tag = entry_after(format->metadata, tag));) {
        char key[256];
        av_strlcpy(key, tag->key, sizeof key);
        for (char *letter = key; has_capitals && *letter; letter++)
            *letter = (char)av_tolower(*letter);
        if (!word_in_list(key, coding_keys) && !repeats_another(format->metadata, tag))
            TRY(metadata_add(metadata, key, tag->value, error));
    }
    for (int index = 0; index < COUNT_OF(aliases); index++)
        TRY(metadata_add(metadata, aliases[index][1], value_of(format->metadata, aliases[index][0]),
                         error));
    TRY(metadata_add(metadata, "creation_time", value_of(video->metadata, "creation_time"), error));
    for (unsigned index = 0; index < format->nb_streams; index++)
        TRY(metadata_add(metadata, "timecode",
                         value_of(format->streams[index]->metadata, "timecode"), error));
    return WEFT_OK;
}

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

static int move_times(AVDictionary **tags, const Source *source, const Sink *sink) {
    static const char *const dates[] = {"creation_time", "date", "date_recorded",
                                        "com.apple.quicktime.creationdate"};
    const double start = sink->params.metadata_start;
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
    const bool is_moved = move_timecode(timecode, source, sink, text);
    if (!is_moved)
        SINK_WARN(sink, "gets no timecode, since %s does not fit the frame rate", timecode);
    return code | av_dict_set(tags, "timecode", is_moved ? text : NULL, 0);
}

/* Returns the common keys that a container holds, or NULL if it holds any key. */
static const char *held_keys(const AVOutputFormat *container) {
    if (container_is_mp4(container) ||
        word_in_list(container->name, "matroska webm nut ogg ogv asf"))
        return NULL;
    if (!strcmp(container->name, "flv"))
        return "timecode location make model artist copyright title description";
    return !strcmp(container->name, "avi")               ? "timecode artist copyright title"
           : word_in_list(container->name, "mpegts hls") ? "title"
                                                         : "";
}

static void warn_of_losses(const AVOutputFormat *container, const Source *source,
                           const Sink *sink) {
    char lost[160] = "";
    const char *held = held_keys(container);
    if (held && !name_is_url(sink->name) &&
        metadata_name_lost(&source->metadata, held, lost, sizeof lost))
        SINK_WARN(sink, "this file type cannot hold the %s of %s; try an .mp4 or .mkv", lost,
                  source->info.name);
    const int transfer = sink->picture.color.transfer;
    if ((transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67) &&
        word_in_list(container->name, "gif apng yuv4mpegpipe"))
        SINK_WARN(sink, "this file type cannot say that it is HDR, so it will look washed out; try "
                        "an .mp4 or .mkv");
    av_strlcpy(lost, source->has_chapter_marks ? "chapter marks" : "", sizeof lost);
    for (const WeftStreamInfo *const *track = source->info.streams; track && *track; track++)
        if (word_in_list((*track)->kind, "subtitle data") &&
            !word_in_list((*track)->codec, "tmcd text"))
            av_strlcatf(lost, sizeof lost, "%s%s", *lost ? ", " : "", (*track)->codec);
    if (*lost && !name_is_url(sink->name))
        SINK_WARN(sink, "does not get the other tracks of %s (%s); keep that file",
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

int video_tags_write(AVFormatContext *format, const Sink *sink) {
    if (!sink->params.metadata)
        return 0;
    const Source *source = reader_source(sink->params.metadata);
    warn_of_losses(format->oformat, source, sink);
    const bool is_done = options_add(&format->metadata, source->info.metadata) >= 0 &&
                         move_times(&format->metadata, source, sink) >= 0 &&
                         copy_side_data(format, source, sink) >= 0;
    return is_done ? 0 : AVERROR(ENOMEM);
}

/* FFmpeg writes these itself, in a box or a track of their own. */
static bool has_own_box(const AVDictionaryEntry *tag, bool is_mov) {
    return word_in_list(tag->key, "creation_time timecode encoder location make model title artist "
                                  "album comment date genre copyright description") ||
           (!is_mov && word_in_list(tag->key, "album_artist composer synopsis keywords"));
}

static void write_text(AVIOContext *bytes, const char *text) {
    avio_write(bytes, (const uint8_t *)text, (int)strlen(text));
}

/* Writes QuickTime's list of keys and values, which holds tags of any name. */
static void write_keyed_tags(AVIOContext *bytes, const AVDictionary *tags) {
    enum { UTF8_TYPE = 1 };
    const int64_t meta = box_start(bytes, "meta"), handler = box_start(bytes, "hdlr");
    avio_wb64(bytes, 0);
    write_text(bytes, "mdta");
    avio_write(bytes, (const uint8_t[14]){0}, 14);
    box_end(bytes, handler);
    const int64_t keys = box_start(bytes, "keys");
    avio_wb64(bytes, (uint64_t)av_dict_count(tags));
    for (const AVDictionaryEntry *tag = NULL; (tag = entry_after(tags, tag));) {
        const int64_t key = box_start(bytes, "mdta");
        write_text(bytes, tag->key);
        box_end(bytes, key);
    }
    box_end(bytes, keys);
    const int64_t list = box_start(bytes, "ilst");
    unsigned number = 0;
    for (const AVDictionaryEntry *tag = NULL; (tag = entry_after(tags, tag));) {
        const int64_t item = avio_tell(bytes);
        avio_wb32(bytes, 0);
        avio_wb32(bytes, ++number);
        const int64_t data = box_start(bytes, "data");
        avio_wb32(bytes, UTF8_TYPE);
        avio_wb32(bytes, 0);
        write_text(bytes, tag->value);
        box_end(bytes, data);
        box_end(bytes, item);
    }
    box_end(bytes, list);
    box_end(bytes, meta);
}

void video_tags_add_boxes(Moov *moov, const AVFormatContext *format) {
    enum { UNDETERMINED_LANGUAGE = 0x55c4 };
    /* FFmpeg writes these only in a MOV, but phones write them in an MP4 too. */
    static const char *const user_data[][2] = {
        {"make", "\251mak"}, {"model", "\251mod"}, {"location", "\251xyz"}};
    const bool is_mov = !strcmp(format->oformat->name, "mov");
    for (int index = 0; index < COUNT_OF(user_data) && !is_mov; index++) {
        const char *text = value_of(format->metadata, user_data[index][0]);
        if (!text || strlen(text) > UINT16_MAX)
            continue;
        const int64_t box = box_start(moov->addition, user_data[index][1]);
        avio_wb16(moov->addition, (unsigned)strlen(text));
        avio_wb16(moov->addition, UNDETERMINED_LANGUAGE);
        write_text(moov->addition, text);
        box_end(moov->addition, box);
    }
    moov_insert(moov, BOX_IN_USER_DATA, 0);
    AVDictionary *others = NULL;
    for (const AVDictionaryEntry *tag = NULL; (tag = entry_after(format->metadata, tag));)
        if (!has_own_box(tag, is_mov) && av_dict_set(&others, tag->key, tag->value, 0) < 0)
            moov->failure = AVERROR(ENOMEM);
    if (others)
        write_keyed_tags(moov->addition, others);
    moov_insert(moov, BOX_IN_MOVIE, 0);
    av_dict_free(&others);
}
