/* Loading and saving rig files. */
#include <weft/rig.h>

#include "base/error.h"
#include "base/output_file.h"
#include "base/util.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static WeftStatus fail_io(const char *path, const char *action, WeftError *error) {
    return FAIL(error, errno == ENOMEM ? WEFT_ERROR_MEMORY : WEFT_ERROR_IO, "%s: cannot %s it: %s",
                path, action, strerror(errno));
}

/* Reading stops early if the file is too large or is not text, since the parser will then refuse
 * it. */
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

static WeftStatus write_text(OutputFile *file, const char *path, const char *text,
                             WeftError *error) {
    /* To a rig, "-" is a file's name like any other, and not standard output. */
    TRY(output_file_open(file, strcmp(path, "-") != 0 ? path : "./-", error));
    TRY(output_file_write(file, text, strlen(text), error));
    /* A power cut must not replace someone's project by an empty file. */
    if (file->temporary && fsync(file->descriptor))
        return fail_io(path, "write", error);
    return output_file_commit(file, error);
}

WeftStatus weft_rig_save(const WeftRig *rig, const char *path, WeftError *error) {
    char *text;
    if (!path)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a path is needed");
    TRY(weft_rig_format(rig, path, &text, error));
    OutputFile file = {0};
    const WeftStatus status = write_text(&file, path, text, error);
    output_file_close(&file);
    free(text);
    return status;
}
