#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <weft/core.h>

void error_set(WeftError *error, WeftStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Macros, so that static analysis sees which status comes back. */
#define FAIL(error, status, ...) (error_set(error, status, __VA_ARGS__), (status))
#define FAIL_MEMORY(error) FAIL(error, WEFT_ERROR_MEMORY, "out of memory")

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const WeftStatus tried = (call);                                                           \
        if (tried != WEFT_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

#endif
