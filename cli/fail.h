/* Failing with a status and a message, as the libraries do. */
#ifndef WEFT_CLI_FAIL_H
#define WEFT_CLI_FAIL_H

#include <weft/core.h>

/* The arguments may point into the message that is being replaced. */
void set_failure(WeftError *error, WeftStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "NAME: " before the message of a call that failed, and returns its status. */
WeftStatus prefix_failure(const char *name, WeftStatus status, WeftError *error);

#define FAIL(error, status, ...) (set_failure(error, status, __VA_ARGS__), (status))
#define FAIL_USAGE(error, ...) FAIL(error, WEFT_ERROR_USAGE, __VA_ARGS__)
#define FAIL_MEMORY(error) FAIL(error, WEFT_ERROR_MEMORY, "out of memory")

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const WeftStatus tried = (call);                                                           \
        if (tried != WEFT_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

#endif
