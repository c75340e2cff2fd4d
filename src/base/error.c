#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

void message_format(char *message, size_t size, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *whole;
    if ((size_t)vsnprintf(message, size, format, arguments) >= size &&
        vasprintf(&whole, format, again) >= 0) {
        size_t head = size / 4;
        const char *tail = whole + strlen(whole) - (size - head - sizeof "...");
        while (head && continues_character(whole[head]))
            head--;
        while (continues_character(*tail))
            tail++;
        snprintf(message + head, size - head, "...%s", tail);
        free(whole);
    }
    va_end(again);
}

void error_set(WeftError *error, WeftStatus status, const char *format, ...) {
    if (!error)
        return;
    /* The message is formatted into a copy, so that an argument may be the message that is being
     * replaced. */
    WeftError next = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    message_format(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *error = next;
}
