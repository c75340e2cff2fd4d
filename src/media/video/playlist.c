#include "media/video/playlist.h"

#include "media/names.h"

#include <ctype.h>
#include <dirent.h>
#include <libavutil/avstring.h>
#include <limits.h>

WeftStatus playlist_choose_name(Sink *sink, WeftError *error) {
    OutputFile *file = &sink->file;
    if (sink->params.metadata && weft_reader_info(sink->params.metadata)->seekable)
        return WEFT_OK;
    if (!name_exists(file->path))
        return output_file_commit(file, error);
    if (rename(file->path, file->temporary))
        return FAIL_SYSTEM(error, sink->name, "move the older one aside");
    SINK_WARN(sink, "the older playlist is kept as %s", output_file_keep_partial(file));
    return WEFT_OK;
}

/* Tells whether a file in the playlist's folder is named as a segment with this prefix would be. */
static bool is_taken(const char *playlist, const char *prefix) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s.", (int)(name_basename(playlist) - playlist), playlist);
    DIR *folder = opendir(path);
    const struct dirent *entry = NULL;
    while (folder && (entry = readdir(folder)))
        if (av_strstart(entry->d_name, prefix, NULL) &&
            isdigit((unsigned char)entry->d_name[strlen(prefix)]) &&
            name_has_extension(entry->d_name, "ts m4s webm"))
            break;
    const bool is_found = entry;
    if (folder)
        closedir(folder);
    return is_found;
}

/* The prefix is the stem, or else the first free one of "STEM-2_", "STEM-3_" and so on. */
static void find_free_prefix(const char *playlist, const char *stem, int length,
                             char prefix[NAME_MAX]) {
    snprintf(prefix, NAME_MAX, "%.*s", length, stem);
    for (int run = 2; is_taken(playlist, prefix); run++)
        snprintf(prefix, NAME_MAX, "%.*s-%d_", length, stem, run);
}

static int set_name(AVDictionary **options, const char *key, char *name) {
    return name ? av_dict_set(options, key, name, AV_DICT_DONT_STRDUP_VAL) : AVERROR(ENOMEM);
}

static int hls_options(const char *playlist, const AVDictionary *given, AVDictionary **options) {
    const char *own = name_basename(playlist);
    char prefix[NAME_MAX], path[PATH_MAX];
    const int length = (int)(strlen(own) - strlen(name_extension(own))) - 1;
    find_free_prefix(playlist, own, FFMIN(length, 200), prefix);
    snprintf(path, sizeof path, "%s%.*s%s", *playlist == '/' ? "" : "./", (int)(own - playlist),
             playlist, prefix);
    const AVDictionaryEntry *type = av_dict_get(given, "hls_segment_type", NULL, 0);
    const bool is_mp4 = type && !strcmp(type->value, "fmp4");
    char *escaped = av_strireplace(path, "%", "%%");
    int code = set_name(options, "hls_segment_filename",
                        escaped ? av_asprintf("%s%%d.%s", escaped, is_mp4 ? "m4s" : "ts") : NULL);
    av_free(escaped);
    code |= set_name(options, "hls_fmp4_init_filename", av_asprintf("%s0-init.m4s", prefix));
    return code | av_dict_parse_string(options, "hls_list_size=0,hls_time=1", "=", ",", 0);
}

int playlist_options(const Sink *sink, const AVOutputFormat *container, const AVDictionary *given,
                     AVDictionary **options) {
    static const char dash_stem[] = "chunk-stream";
    if (!strcmp(container->name, "hls"))
        return hls_options(sink->file.path, given, options);
    char prefix[NAME_MAX];
    find_free_prefix(sink->file.path, dash_stem, sizeof dash_stem, prefix);
    return av_dict_set(options, "seg_duration", "1", 0) |
           set_name(options, "init_seg_name",
                    av_asprintf("init%s$RepresentationID$.$ext$", strchr(prefix, '-'))) |
           set_name(options, "media_seg_name",
                    av_asprintf("%s$RepresentationID$-$Number%%05d$.$ext$", prefix));
}
