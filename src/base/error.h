/* Setting errors, and passing them up to the caller. */
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <errno.h>
#include <string.h>
#include <weft/core.h>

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
