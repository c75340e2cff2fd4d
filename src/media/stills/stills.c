#include "media/stills/stills.h"

#include <pthread.h>

static void start_once(void) {
    if (VIPS_INIT("weft"))
        vips_error_clear();
}

WeftStatus stills_start(WeftError *error) {
    /* vips_init may be called again and again, but not on two threads at once. */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    return vips_type_find("VipsOperation", "copy")
               ? WEFT_OK
               : FAIL(error, WEFT_ERROR_UNSUPPORTED, "libvips does not start");
}

static void log_message(const char *domain, GLogLevelFlags level, const char *message,
                        void *verbose) {
    if (verbose)
        g_log_default_handler(domain, level, message, NULL);
}

void still_set_verbose(bool verbose) {
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, log_message, GINT_TO_POINTER(verbose));
}

void stills_report(WeftError *error, WeftStatus status, const char *name, const char *what) {
    char *notes = vips_error_buffer_copy();
    /* The first line gives the cause, after the name of the libvips module that met it. */
    notes[strcspn(notes, "\n")] = 0;
    const char *colon = strstr(notes, ": "), *cause = colon ? colon + 2 : notes;
    error_set(error, status, "%s: %s%s%s", name, what, *cause ? ": " : "", cause);
    g_free(notes);
}

Blob stills_blob(VipsImage *image, const char *field) {
    Blob blob = {0};
    if (vips_image_get_typeof(image, field) == VIPS_TYPE_BLOB)
        vips_image_get_blob(image, field, &blob.data, &blob.bytes);
    return blob;
}
