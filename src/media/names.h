/* These functions parse the names of inputs and outputs. */
#ifndef WEFT_MEDIA_NAMES_H
#define WEFT_MEDIA_NAMES_H

#include <weft/core.h>

/* Returns the extension without its dot, or an empty string if there is none. */
const char *name_extension(const char *name);

/* Tells whether a word is in a list that is separated by spaces, ignoring case. */
bool word_in_list(const char *word, const char *words);
bool name_has_extension(const char *name, const char *extensions);

bool name_exists(const char *name);
bool name_is_url(const char *name);
bool name_has_scheme(const char *name, const char *schemes);
bool name_is_camera_device(const char *name);
bool name_is_pnm(const char *name);
bool name_is_deep_zoom(const char *name);
bool name_is_page(const char *name);
bool name_holds_floats(const char *name);

/* Tells whether the last part of the path has a number field, such as "%d" or "%04d". */
bool name_is_numbered(const char *name);

/* Returns the name with the number filled in, which the caller frees, or NULL if memory ran out. */
char *name_with_number(const char *pattern, int64_t number);

/* Returns the number for which the pattern gives `file`, a name without a folder, or -1 if there is
 * none. */
int64_t name_number(const char *pattern, const char *file);

/* Tells whether writing `output`, which may be numbered, would replace that regular file. */
bool name_replaces(const char *output, const char *file);

/* Returns the suffix that chooses a video stream, such as "#1", or NULL if there is none. */
const char *name_stream_suffix(const char *name);

/* Returns the part of the name after its last slash. */
const char *name_basename(const char *name);

#endif
