#include "media/report.h"

#include "media/backends.h"

#include <stdarg.h>

/* Returns what follows "NAME:" at the start of a message, or NULL if it does not start so. */
static const char *after_name(const char *message, const char *name) {
    const size_t length = strlen(name);
    return !strncmp(message, name, length) && message[length] == ':' ? message + length + 1 : NULL;
}

WeftStatus report_named(WeftStatus status, const char *name, WeftError *error) {
    if (status && error && !after_name(error->message, name))
        error_set(error, status, "%s: %s", name, error->message);
    return status;
}

WeftStatus report_time(WeftStatus status, const char *name, double time, WeftError *error) {
    if (!status || !error)
        return status;
    const char *cause = after_name(error->message, name);
    return FAIL(error, status, "%s: at %.3f s,%s%s", name, time, cause ? "" : " ",
                cause ? cause : error->message);
}

void report_warning(WeftWarn warn, void *user, const char *name, const char *format, ...) {
    if (!warn)
        return;
    char text[700];
    va_list arguments;
    va_start(arguments, format);
    message_format(text, sizeof text, format, arguments);
    va_end(arguments);
    WeftError line;
    error_set(&line, WEFT_OK, "%s: %s", name, text);
    warn(user, line.message);
}

void weft_media_set_verbose(bool verbose) {
    ffmpeg_set_verbose(verbose);
    still_set_verbose(verbose);
}
