#include "media/video/options.h"

#include "media/names.h"

#include <libavutil/opt.h>

int options_add(AVDictionary **options, const char *const *list) {
    int code = 0;
    for (; list && *list && code >= 0; list++) {
        const size_t length = strcspn(*list, "=");
        char *key = av_strndup(*list, length);
        code = key ? av_dict_set(options, key, *list + length + ((*list)[length] != 0), 0)
                   : AVERROR(ENOMEM);
        av_free(key);
    }
    return code;
}

bool option_is_known(const AVClass *class, const char *key, int flags) {
    return av_opt_find((void *)&class, key, NULL, flags,
                       AV_OPT_SEARCH_CHILDREN | AV_OPT_SEARCH_FAKE_OBJ);
}

const char *option_left_over(const AVDictionary *given, const AVDictionary *left) {
    for (const AVDictionaryEntry *entry = NULL; (entry = entry_after(given, entry));)
        if (av_dict_get(left, entry->key, NULL, 0))
            return entry->key;
    return NULL;
}

void parse_listen_query(char *url, AVDictionary **options) {
    char *query = url && name_is_url(url) ? strrchr(url, '?') : NULL;
    if (!query || strcmp(query, "?listen") != 0)
        return;
    *query = 0;
    av_dict_parse_string(options, "listen=1,rtsp_flags=listen,mode=listener", "=", ",", 0);
    /* This timeout, in seconds, lasts for weeks. FFmpeg 8 refuses its own default, which is no
     * limit. */
    if (name_has_scheme(url, "rtsp"))
        av_dict_set_int(options, "listen_timeout", INT_MAX / 1000, 0);
}

static bool asks_to_listen(const AVDictionary *options) {
    for (const AVDictionaryEntry *entry = NULL; (entry = entry_after(options, entry));)
        if (word_in_list(entry->key, "listen rtmp_listen")
                ? strcmp(entry->value, "0") != 0
                : word_in_list(entry->key, "mode rtsp_flags") && strstr(entry->value, "listen"))
            return true;
    return false;
}

bool url_listens(const char *url, const AVDictionary *given) {
    bool listens = name_is_url(url) && asks_to_listen(given);
    for (const char *field = name_is_url(url) ? strchr(url, '?') : NULL; field && !listens;
         field = strchr(field + 1, '&')) {
        char text[32];
        snprintf(text, sizeof text, "%.*s", (int)strcspn(field + 1, "&"), field + 1);
        listens = word_in_list(text, "listen listen=1 listen=2 mode=listener");
    }
    return listens;
}
