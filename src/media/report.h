/* Messages that name a file. */
#ifndef WEFT_MEDIA_REPORT_H
#define WEFT_MEDIA_REPORT_H

#include "base/error.h"

#include <errno.h>
#include <string.h>
#include <weft/media.h>

/* Reports errno. */
#define FAIL_SYSTEM(error, name, action)                                                           \
    FAIL(error, WEFT_ERROR_IO, "%s: cannot %s: %s", name, action, strerror(errno))

#define FAIL_WITHOUT(error, name, library, purpose)                                                \
    FAIL(error, WEFT_ERROR_UNSUPPORTED,                                                            \
         "%s: this build of weft has no " library ", which " purpose " need; build it with that "  \
         "library, or use headerless frames",                                                      \
         name)

/* Puts the name before the message of a failure that does not start with it. */
WeftStatus report_named(WeftStatus status, const char *name, WeftError *error);

/* The same, with the time at which it happened. */
WeftStatus report_time(WeftStatus status, const char *name, double time, WeftError *error);

/* Hands over a failure that was kept, if there is one. */
static inline WeftStatus report_stored(const WeftError *kept, WeftError *error) {
    if (kept->status && error)
        *error = *kept;
    return kept->status;
}

void report_warning(WeftWarn warn, void *user, const char *name, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
