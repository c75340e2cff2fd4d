/* Rigs to and from files. */
#include <weft/rig.h>

#include "base/error.h"
#include "base/util.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static WeftStatus fail_io(const char *path, const char *action, WeftError *error) {
    return FAIL(error, errno == ENOMEM ? WEFT_ERROR_MEMORY : WEFT_ERROR_IO, "%s: cannot %s it: %s",
                path, action, strerror(errno));
}

/* Stops as soon as there is enough for the parser to refuse: too much, or what is not text. */
static WeftStatus read_text(FILE *file, const char *path, char **text, size_t *length,
                            WeftError *error) {
    for (size_t room = 1 << 16;; room = MIN(4 * room, WEFT_MAX_RIG_BYTES + 1)) {
        char *grown = realloc(*text, room);
        if (!grown)
            return FAIL_MEMORY(error);
        *text = grown;
        *length += fread(grown + *length, 1, room - *length, file);
        if (ferror(file))
            return fail_io(path, "read", error);
        if (*length < room || *length > WEFT_MAX_RIG_BYTES || memchr(grown, 0, *length))
            return WEFT_OK;
    }
}

WeftStatus weft_rig_load(const char *path, WeftRig **rig, WeftError *error) {
    if (rig)
        *rig = NULL;
    if (!path || !rig)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a path and a place for the rig are needed");
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_io(path, "open", error);
    char *text = NULL;
    size_t length = 0;
    WeftStatus status = read_text(file, path, &text, &length, error);
    fclose(file);
    if (status == WEFT_OK)
        status = weft_rig_parse(text, length, path, rig, error);
    free(text);
    return status;
}

static bool write_and_close(FILE *file, const char *text, bool sync) {
    const bool written =
        fputs(text, file) >= 0 && fflush(file) == 0 && (!sync || fsync(fileno(file)) == 0);
    return fclose(file) == 0 && written;
}

static bool replace_file(const char *path, const char *text) {
    char real[PATH_MAX], temporary[PATH_MAX + 32];
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    FILE *file = NULL;
    if (exists && !S_ISREG(old.st_mode)) /* a pipe or a terminal cannot be replaced */
        return (file = fopen(path, "wbe")) && write_and_close(file, text, false);
    if (exists && (access(path, W_OK) != 0 || !(path = realpath(path, real))))
        return false;
    for (int attempt = 0; !file; attempt++) {
        snprintf(temporary, sizeof temporary, "%s.%d.part", path, attempt);
        file = fopen(temporary, "wbxe");
        if (!file && errno != EEXIST)
            return false;
    }
    if (exists)
        fchmod(fileno(file), old.st_mode & 0777);
    if (write_and_close(file, text, true) && rename(temporary, path) == 0)
        return true;
    const int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

WeftStatus weft_rig_save(const WeftRig *rig, const char *path, WeftError *error) {
    char *text;
    if (!path)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a path is needed");
    TRY(weft_rig_format(rig, path, &text, error));
    const WeftStatus status = replace_file(path, text) ? WEFT_OK : fail_io(path, "write", error);
    free(text);
    return status;
}
