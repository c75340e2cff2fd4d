#include <weft/import.h>

#include "base/error.h"
#include "base/params.h"

void weft_import_defaults(WeftImportParams *params, size_t size) {
    params_write(params, size, &(WeftImportParams){0}, sizeof *params);
}

WeftStatus weft_import(const char *path, const WeftImportParams *params, WeftRig **rig,
                       const WeftImportInfo **info, WeftError *error) {
    static const WeftImportInfo hugin = {"pto", true, true};
    (void)params;
    if (info)
        *info = NULL;
    TRY(weft_rig_load(path, rig, error));
    if (info)
        *info = &hugin;
    return WEFT_OK;
}
