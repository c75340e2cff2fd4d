#include "media/report.h"

#include "base/util.h"
#include "media/backends.h"

#include <stdarg.h>
#include <stdio.h>

WeftStatus report_named(WeftStatus status, const char *name, WeftError *error) {
    const size_t length = strlen(name);
    if (status && error &&
        (strncmp(error->message, name, length) != 0 || error->message[length] != ':'))
        error_set(error, status, "%s: %s", name, error->message);
    return status;
}

WeftStatus report_time(WeftStatus status, const char *name, double time, WeftError *error) {
    if (report_named(status, name, error) && error)
        error_set(error, status, "%s: at %.3f s,%s", name, time,
                  error->message + MIN(strlen(name) + 1, strlen(error->message)));
    return status;
}

void report_warning(WeftWarn warn, void *user, const char *name, const char *format, ...) {
    if (!warn)
        return;
    char text[512], message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(message, sizeof message, "%s: %s", name, text);
    warn(user, message);
}

void weft_media_set_verbose(bool verbose) {
    ffmpeg_set_verbose(verbose);
    still_set_verbose(verbose);
}
