/* Reads what a video says about itself. */
#include "base/util.h"
#include "media/names.h"
#include "media/video/camera_boxes.h"
#include "media/video/chapter_marks.h"
#include "media/video/options.h"
#include "media/video/video_tags.h"

#include <libavutil/avstring.h>

/* These describe how the input was coded, which is not true of the output. */
static const char coding_keys[] =
    "major_brand minor_version compatible_brands encoder duration software filesize "
    "com.android.version com.android.capture.fps com.android.video.temporal_layers_count "
    "com.apple.quicktime.full-frame-rate-playback-intent spherical-video "
    "operational_pattern_ul uid generation_uid product_uid material_package_umid "
    "toolkit_version_num application_platform";

/* Phones and MXF keep the common tags under keys of their own. */
static const char *const aliases[][2] = {
    {LOCAL_DATE_KEY, "creation_time"},        {"com.apple.quicktime.location.ISO6709", "location"},
    {"com.apple.quicktime.make", "make"},     {"com.apple.quicktime.model", "model"},
    {"com.apple.quicktime.author", "artist"}, {"com.android.manufacturer", "make"},
    {"com.android.model", "model"},           {"modification_date", "creation_time"}};

/* FFmpeg repeats a tag that has a language, as in "location-eng". */
static bool repeats_another(const AVDictionary *tags, const AVDictionaryEntry *tag) {
    char key[64];
    const size_t length = strlen(tag->key);
    if (length < 5 || length > sizeof key || tag->key[length - 4] != '-')
        return false;
    av_strlcpy(key, tag->key, length - 3);
    return value_of(tags, key) && !strcmp(value_of(tags, key), tag->value);
}

static WeftStatus list_tags(const AVFormatContext *format, const AVStream *video,
                            Metadata *metadata, WeftError *error) {
    const bool has_capitals = strstr(format->iformat->name, "matroska");
    for (const AVDictionaryEntry *tag = NULL; (tag = entry_after(format->metadata, tag));) {
        char key[256];
        av_strlcpy(key, tag->key, sizeof key);
        for (char *letter = key; has_capitals && *letter; letter++)
            *letter = (char)av_tolower(*letter);
        if (!word_in_list(key, coding_keys) && av_strcasecmp(key, "xmp") &&
            !repeats_another(format->metadata, tag))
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

static void find_local_date(Source *source, const Metadata *xmp) {
    const Metadata *own = &source->metadata;
    Date date;
    if (!date_parse(metadata_get(own, LOCAL_DATE_KEY), 0, &date) &&
        !date_parse(metadata_get(xmp, "creation_time"), 0, &date) &&
        !(date_parse(metadata_get(own, "date"), 0, &date) && date.zone_minutes)) {
        if (!date_parse(metadata_get(own, "creation_time"), 0, &date))
            return;
        date.has_zone = date.zone_minutes;
    }
    date_format(&date, source->local_date);
}

/* The container's own tags come first, and XMP adds those that it lacks. */
static WeftStatus add_xmp(Source *source, const char *packet, Metadata *list, WeftError *error) {
    if (packet && *packet)
        TRY(video_xmp_read(source, packet, list, error));
    find_local_date(source, list);
    for (int index = 0; index < list->count; index++) {
        char *value = strchr(list->tags[index], '=');
        *value = 0;
        TRY(metadata_add(&source->metadata, list->tags[index], value + 1, error));
    }
    return WEFT_OK;
}

WeftStatus video_tags_read(Source *source, const AVFormatContext *format, const AVStream *video,
                           WeftError *error) {
    TRY(list_tags(format, video, &source->metadata, error));
    TRY(chapter_marks_read(source, format, video, error));
    const char *file;
    if (source->info.seekable && strstr(format->iformat->name, "mp4") &&
        av_strstart(format->url, "file:", &file))
        TRY(camera_boxes_list(file, &source->metadata, error));
    Metadata list = {0};
    const WeftStatus status = add_xmp(source, value_of(format->metadata, "xmp"), &list, error);
    metadata_release(&list);
    return status;
}
