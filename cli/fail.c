#include "fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void set_failure(WeftError *error, WeftStatus status, const char *format, ...) {
    WeftError fresh = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

WeftStatus prefix_failure(const char *name, WeftStatus status, WeftError *error) {
    const size_t length = strlen(name);
    if (status && (strncmp(error->message, name, length) != 0 || error->message[length] != ':'))
        set_failure(error, status, "%.300s: %s", name, error->message);
    return status;
}
