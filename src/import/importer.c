#include "import/importer.h"

#include "base/error.h"

#include <stdlib.h>

void import_fail(Importer *importer, WeftStatus status, const char *format, ...) {
    if (import_failed(importer))
        return;
    importer->failure.status = status;
    va_list arguments;
    va_start(arguments, format);
    message_format(importer->failure.message, sizeof importer->failure.message, format, arguments);
    va_end(arguments);
}

void *import_need_memory(Importer *importer, void *memory) {
    if (!memory)
        import_fail(importer, WEFT_ERROR_MEMORY, "out of memory");
    return memory;
}

void import_warn(Importer *importer, const char *format, ...) {
    char message[sizeof importer->failure.message];
    va_list arguments;
    va_start(arguments, format);
    message_format(message, sizeof message, format, arguments);
    va_end(arguments);
    for (int index = 0; index < importer->warning_count; index++)
        if (!strcmp(importer->warnings[index], message))
            return;
    if (importer->warning_count == MAX_WARNINGS)
        return;
    char *copy = import_need_memory(importer, strdup(message));
    if (copy)
        importer->warnings[importer->warning_count++] = copy;
}

void import_warn_of_photometry(Importer *importer) {
    import_warn(importer, "its corrections of exposure, colour or vignetting are not applied; weft "
                          "matches the cameras by itself");
}

void import_add_camera(Importer *importer, const WeftCamera *camera, const char *name) {
    if (!import_failed(importer))
        weft_rig_add_camera(importer->rig, camera, name, &importer->failure);
}

void import_add_control_point(Importer *importer, const WeftControlPoint *point) {
    if (weft_rig_add_control_point(importer->rig, point, NULL) == WEFT_ERROR_MEMORY)
        import_need_memory(importer, NULL);
}

/* The rig is read back as a Hugin project that lies where the file does, so the rules for finding
 * pictures, and for naming them in a saved project, are the core's own. */
void import_find_pictures(Importer *importer) {
    char *text;
    if (import_failed(importer) || weft_rig_format(importer->rig, NULL, &text, &importer->failure))
        return;
    weft_rig_destroy(importer->rig);
    weft_rig_parse(text, strlen(text), importer->path, &importer->rig, &importer->failure);
    weft_free(text);
}
