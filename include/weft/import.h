/* libweft-import: reads other tools' calibrations and projects. docs/importing.md lists them. */
#ifndef WEFT_IMPORT_H
#define WEFT_IMPORT_H

#include <weft/calibrate.h>

typedef struct WeftImportParams {
    size_t size;
    /* It settles whether four coefficients in a file that names no model are a fisheye's. */
    WeftLensHint lens;
    WeftWarn warn; /* It is told what the file holds and weft cannot honour, and of any guess. */
    void *user;
} WeftImportParams;

WEFT_API void weft_import_defaults(WeftImportParams *params, size_t size);

/* What a file was found to be. Later releases append fields. */
typedef struct WeftImportInfo {
    const char *file_type; /* such as "pto", "kalibr" or "opencv" */
    bool has_poses;        /* Without them the file holds only lenses, and all look ahead. */
    bool has_size;         /* Without it each camera's size is a guess, to be replaced. */
    /* If this is not 0, the file counts its time offsets in frames and states no rate, so this many
     * frames a second were assumed. Multiply each by this, and divide it by the true rate. */
    double offset_rate;
} WeftImportInfo;

/* Reads a file of any known type, which is told by its content. A Hugin project is read as by
 * weft_rig_load, and any other rig is given WEFT_PARALLAX_FLOW. `info` may be NULL; what it is set
 * to lasts for ever. After a failure it is NULL, unless the file was found to be of a type other
 * than Hugin's. The limit is WEFT_MAX_RIG_BYTES. */
WEFT_API WeftStatus weft_import(const char *path, const WeftImportParams *params, WeftRig **rig,
                                const WeftImportInfo **info, WeftError *error);

#endif
