#include "media/video/playlist.h"

#include "media/names.h"

#include <ctype.h>
#include <dirent.h>
#include <libavutil/avstring.h>
#include <limits.h>
#include <sys/stat.h>

static int64_t microseconds_of(const struct stat *file) {
    return file->st_mtim.tv_sec * INT64_C(1000000) + file->st_mtim.tv_nsec / 1000;
}

/* The caller's options may name the segments in many ways, so each is checked as it is opened. */
static int open_segment(AVFormatContext *format, AVIOContext **bytes, const char *url, int flags,
                        AVDictionary **options) {
    Playlist *playlist = format->opaque;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", url);
    if (name_has_extension(path, "tmp"))
        *strrchr(path, '.') = 0;
    struct stat file;
    if (flags & AVIO_FLAG_WRITE && !stat(path, &file) && S_ISREG(file.st_mode) &&
        microseconds_of(&file) < playlist->started) {
        error_set(
            &playlist->refusal, WEFT_ERROR_IO,
            "%s: a segment would replace this file; remove it, or name the segments otherwise",
            path);
        return AVERROR(EEXIST);
    }
    return playlist->open(format, bytes, url, flags, options);
}

void playlist_guard(Playlist *playlist, AVFormatContext *format) {
    playlist->open = format->io_open;
    format->io_open = open_segment;
    format->opaque = playlist;
}

WeftStatus playlist_choose_name(Playlist *playlist, Sink *sink, WeftError *error) {
    OutputFile *file = &sink->file;
    struct stat own;
    if (!fstat(file->descriptor, &own))
        playlist->started = microseconds_of(&own);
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
    const int end = snprintf(prefix, NAME_MAX, "%.*s", length, stem);
    /* A playlist's entries are URLs, in which these characters have a meaning. */
    for (char *mark; (mark = strpbrk(prefix, ":#?%"));)
        *mark = '_';
    for (int run = 2; is_taken(playlist, prefix); run++)
        snprintf(prefix + end, (size_t)(NAME_MAX - end), "-%d_", run);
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
