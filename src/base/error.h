/* Setting errors, and passing them up to the caller. */
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <weft/core.h>

/* Works as vsnprintf does, but a message that is too long loses its middle. The cause comes after
 * a file's name, and so survives however long that name is. */
void message_format(char *message, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

void error_set(WeftError *error, WeftStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* These are macros so that static analysis can see which status is returned. */
#define FAIL(error, status, ...) (error_set(error, status, __VA_ARGS__), (status))
#define FAIL_MEMORY(error) FAIL(error, WEFT_ERROR_MEMORY, "out of memory")

/* Fails with a message that says which action failed, and gives errno as the reason. */
#define FAIL_SYSTEM(error, name, action)                                                           \
    FAIL(error, WEFT_ERROR_IO, "%s: cannot %s: %s", name, action, strerror(errno))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const WeftStatus tried = (call);                                                           \
        if (tried != WEFT_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

#endif
