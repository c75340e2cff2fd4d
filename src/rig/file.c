/* Loading and saving rig files. */
#include <weft/rig.h>

#include "base/error.h"
#include "base/output_file.h"
#include "base/text_file.h"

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

WeftStatus weft_rig_save(const WeftRig *rig, const char *path, WeftError *error) {
    char *text;
    if (!path)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a path is needed");
    TRY(weft_rig_format(rig, path, &text, error));
    const WeftStatus status = output_file_save_text(path, text, error);
    free(text);
    return status;
}
