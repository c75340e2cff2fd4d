/* What the readers of all formats share. The first failure is kept, and every later step does
 * nothing, so a reader need not check each value that it asks for. */
#ifndef WEFT_IMPORT_IMPORTER_H
#define WEFT_IMPORT_IMPORTER_H

#include <weft/import.h>

enum { MAX_WARNINGS = 32 };

typedef struct Importer {
    const char *path;
    WeftImportParams params;
    WeftRig *rig;
    const WeftImportInfo *info; /* It is set as soon as the format is known. */
    WeftError failure;          /* Its message lacks the file's name. */
    char *warnings[MAX_WARNINGS];
    int warning_count;
} Importer;

static inline bool import_failed(const Importer *importer) {
    return importer->failure.status != WEFT_OK;
}

void import_fail(Importer *importer, WeftStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Returns the memory that it is given, and fails if that is NULL. */
void *import_need_memory(Importer *importer, void *memory);

/* Keeps a warning for the end, unless it repeats one. */
void import_warn(Importer *importer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Says that the file corrects the cameras' brightness or colour. */
void import_warn_of_photometry(Importer *importer);

/* `name` is the camera's picture as the file gives it, or NULL. */
void import_add_camera(Importer *importer, const WeftCamera *camera, const char *name);

/* A control point has no effect on the panorama, so an invalid one is ignored. */
void import_add_control_point(Importer *importer, const WeftControlPoint *point);

/* Finds the cameras' pictures beside the file. */
void import_find_pictures(Importer *importer);

#endif
