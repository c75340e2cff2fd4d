/* Turns the caller's "KEY=VALUE" lists into options of FFmpeg's muxers and demuxers. */
#ifndef WEFT_MEDIA_VIDEO_OPTIONS_H
#define WEFT_MEDIA_VIDEO_OPTIONS_H

#include "media/video/av.h"

/* Adds a list, which may be NULL, to a dictionary. Returns FFmpeg's status code. */
int options_add(AVDictionary **options, const char *const *list);

/* Tells whether an option is known to an object of this class or to any of its possible children,
 * which for a format context are all muxers, demuxers and protocols. */
bool option_is_known(const AVClass *class, const char *key, int flags);

/* Returns the entry after `last`, or the first if that is NULL. */
static inline const AVDictionaryEntry *entry_after(const AVDictionary *entries,
                                                   const AVDictionaryEntry *last) {
    return av_dict_get(entries, "", last, AV_DICT_IGNORE_SUFFIX);
}

/* Returns the first key of `given` that is still in `left`, or NULL if there is none. */
const char *option_left_over(const AVDictionary *given, const AVDictionary *left);

/* If the URL, which may be NULL, ends in "?listen", this cuts that off and sets the option by which
 * each protocol listens. */
void parse_listen_query(char *url, AVDictionary **options);

/* Tells whether the URL's query or the caller's options make it wait for the other side. */
bool url_listens(const char *url, const AVDictionary *given);

#endif
