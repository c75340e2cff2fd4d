/* Adds the tags that FFmpeg leaves out of an MP4 or MOV file. */
#include "base/util.h"
#include "media/names.h"
#include "media/video/options.h"
#include "media/video/video_tags.h"

/* FFmpeg writes these itself, in a box or a track of their own. */
static bool has_own_box(const AVDictionaryEntry *tag, bool is_mov) {
    return word_in_list(tag->key, "creation_time timecode encoder location make model title artist "
                                  "album comment date genre copyright") ||
           (!is_mov &&
            word_in_list(tag->key, "album_artist composer synopsis keywords description"));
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

/* Adobe's rules put XMP among a MOV's user data, but at the top level of an MP4. */
static void add_xmp(Moov *moov, const char *packet, bool is_mov) {
    const int64_t box = box_start(moov->addition, is_mov ? "XMP_" : "uuid");
    if (!is_mov)
        write_text(moov->addition,
                   "\xbe\x7a\xcf\xcb\x97\xa9\x42\xe8\x9c\x71\x99\x94\x91\xe3\xaf\xac");
    write_text(moov->addition, packet);
    box_end(moov->addition, box);
    moov_insert(moov, is_mov ? BOX_IN_USER_DATA : BOX_AFTER_MOVIE, 0);
}

void video_tags_add_boxes(Moov *moov, const AVFormatContext *format, const char *xmp) {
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
    if (*xmp)
        add_xmp(moov, xmp, is_mov);
}
