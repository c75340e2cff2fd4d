/* Reads a rig's file whole, in one pass, so that it may be a pipe. */
#ifndef WEFT_BASE_TEXT_FILE_H
#define WEFT_BASE_TEXT_FILE_H

#include "base/error.h"
#include "base/util.h"

#include <stdio.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static inline WeftStatus text_file_fail(const char *path, const char *action, WeftError *error) {
    return FAIL(error, errno == ENOMEM ? WEFT_ERROR_MEMORY : WEFT_ERROR_IO, "%s: cannot %s it: %s",
                path, action, strerror(errno));
}

static inline WeftStatus text_file_fill(FILE *file, const char *path, size_t limit, char **text,
                                        size_t *length, WeftError *error) {
    for (size_t room = MIN(1 << 16, limit + 1);; room = MIN(4 * room, limit + 1)) {
        char *grown = realloc(*text, room + 1);
        if (!grown)
            return FAIL_MEMORY(error);
        *text = grown;
        *length += fread(grown + *length, 1, room - *length, file);
        grown[*length] = 0;
        if (ferror(file))
            return text_file_fail(path, "read", error);
        if (*length < room || *length > limit || memchr(grown, 0, *length))
            return WEFT_OK;
    }
}

/* Reading stops early once the text is over `limit` bytes or holds a NUL, and the caller must then
 * refuse it. A NUL follows the text. Release it with free(), even after a failure. */
static inline WeftStatus text_file_read(const char *path, size_t limit, char **text, size_t *length,
                                        WeftError *error) {
    *text = NULL;
    *length = 0;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return text_file_fail(path, "open", error);
    const WeftStatus status = text_file_fill(file, path, limit, text, length, error);
    fclose(file);
    return status;
}

#endif
