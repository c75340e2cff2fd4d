#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(WeftError *error, WeftStatus status, const char *format, ...) {
    if (!error)
        return;
    /* The message is formatted into a copy, so that an argument may be the message that is being
     * replaced. */
    WeftError next = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *error = next;
}
