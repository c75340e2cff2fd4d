/* Loading and saving rig files. */
#include <weft/rig.h>

#include "base/error.h"
#include "base/output_file.h"
#include "base/text_file.h"

#include <string.h>
#include <unistd.h>

WeftStatus weft_rig_load(const char *path, WeftRig **rig, WeftError *error) {
    if (rig)
        *rig = NULL;
    if (!path || !rig)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a path and a place for the rig are needed");
    char *text;
    size_t length;
    WeftStatus status = text_file_read(path, WEFT_MAX_RIG_BYTES, &text, &length, error);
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
        return text_file_fail(path, "write", error);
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
