#include "media/stills/stills.h"

#include <pthread.h>
#include <stdio.h>

/* The cache would keep 100 MB of finished decoders, which no call can ask for again. A program that
 * has started libvips itself keeps its own setting. */
static void start_once(void) {
    const bool is_started = g_type_from_name("VipsOperation");
    if (VIPS_INIT("weft"))
        vips_error_clear();
    else if (!is_started)
        vips_cache_set_max(0);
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
    (void)level;
    /* GLib's own handler would print a question mark for each accent in the C locale. */
    if (verbose)
        fprintf(stderr, "%s: %s\n", domain, message);
}

void still_set_verbose(bool verbose) {
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, log_message, GINT_TO_POINTER(verbose));
}

typedef struct Cause {
    WeftStatus status;
    const char *what, *advice;
    const char *phrases[8]; /* libvips has no codes, so its codecs' words tell the causes apart. */
} Cause;

static const Cause causes[] = {
    {WEFT_ERROR_IO, "cannot write it", "", {"file too large", "no space left"}},
    {WEFT_ERROR_MEMORY,
     "out of memory",
     "",
     {"out of memory", "insufficient memory", "cannot allocate", "no space for", "bad_alloc"}},
    {WEFT_ERROR_LIMIT,
     "is too large for its codec",
     "; use a .tif or .png",
     {"too large", "too big", "security limit", "maximum supported"}},
    {WEFT_ERROR_UNSUPPORTED,
     "the installed libheif has no codec for it",
     "; install libheif's plugin for its codec, such as HEVC or AV1",
     {"unsupported codec", "no decoding plugin", "has not been built in",
      "unsupported compression"}},
    {WEFT_ERROR_UNSUPPORTED,
     "its coding is not supported",
     "; save it as an ordinary TIFF, PNG or JPEG",
     {"not configured", "not implemented", "unsupported jpeg", "unsupported feature",
      "unsupported color", "not supported", "omitted at compile time"}},
};

static const Cause *find_cause(const char *line) {
    for (const Cause *cause = causes; cause < causes + G_N_ELEMENTS(causes); cause++)
        for (const char *const *phrase = cause->phrases; *phrase; phrase++)
            if (strcasestr(line, *phrase))
                return cause;
    return NULL;
}

/* A line starts with the name of the libvips module that wrote it. */
static const char *without_module(const char *line) {
    const char *colon = strstr(line, ": ");
    return colon ? colon + 2 : line;
}

WeftStatus stills_report(WeftError *error, WeftStatus status, const char *name, const char *what) {
    g_autofree char *notes = vips_error_buffer_copy();
    g_auto(GStrv) lines = g_strsplit(notes, "\n", 0);
    const char *reason = "";
    for (char **line = lines; *line; line++) {
        const char *text = without_module(*line);
        const Cause *cause = find_cause(text);
        if (cause)
            return FAIL(error, cause->status, "%s: %s (%s)%s", name, cause->what, text,
                        cause->advice);
        /* libheif finds the end of any file by seeking past it, which is noted as a failure. */
        if (!*reason && !strstr(text, "bad seek"))
            reason = text;
    }
    return FAIL(error, status, "%s: %s%s%s", name, what, *reason ? ": " : "", reason);
}

Blob stills_blob(VipsImage *image, const char *field) {
    Blob blob = {0};
    if (vips_image_get_typeof(image, field) == VIPS_TYPE_BLOB)
        vips_image_get_blob(image, field, &blob.data, &blob.bytes);
    return blob;
}
