/* What the name of an input or output says about it. */
#ifndef WEFT_MEDIA_NAMES_H
#define WEFT_MEDIA_NAMES_H

#include <weft/core.h>

/* Without the dot; empty if there is none. */
const char *name_extension(const char *name);

/* `words` has a space between its words. Case does not count. */
bool word_in_list(const char *word, const char *words);
bool name_has_extension(const char *name, const char *extensions);

bool name_exists(const char *name);
bool name_is_url(const char *name);
bool name_has_scheme(const char *name, const char *schemes);
bool name_is_camera_device(const char *name);

/* Whether the file's own name, without its folder, has a "%d" or "%04d". */
bool name_is_numbered(const char *name);

/* The name with that number, to be freed; NULL without memory. */
char *name_with_number(const char *pattern, int64_t number);

/* The number that gives `file`, a name without a folder, or -1 if none does. */
int64_t name_number(const char *pattern, const char *file);

/* Whether writing `output`, which may be numbered, replaces that regular file. */
bool name_replaces(const char *output, const char *file);

/* The "#1" at the end of a name that chooses a video stream, or NULL. */
const char *name_stream_suffix(const char *name);

/* The part after the last slash. */
const char *name_basename(const char *name);

#endif
