/* These helpers build errors and warnings that name a file. */
#ifndef WEFT_MEDIA_REPORT_H
#define WEFT_MEDIA_REPORT_H

#include "base/error.h"

#include <errno.h>
#include <string.h>
#include <weft/media.h>

#define FAIL_WITHOUT(error, name, library, purpose)                                                \
    FAIL(error, WEFT_ERROR_UNSUPPORTED,                                                            \
         "%s: this build of weft has no " library ", which " purpose " need; build it with that "  \
         "library, or use headerless frames",                                                      \
         name)

/* Puts the name in front of a failure's message, unless it starts with that name already. */
WeftStatus report_named(WeftStatus status, const char *name, WeftError *error);

/* Works as report_named does, and also gives the time in the video at which the failure
 * happened. */
WeftStatus report_time(WeftStatus status, const char *name, double time, WeftError *error);

/* Copies a failure that was stored earlier, if there is one, to `error`, and returns its status. */
static inline WeftStatus report_stored(const WeftError *kept, WeftError *error) {
    if (kept->status && error)
        *error = *kept;
    return kept->status;
}

void report_warning(WeftWarn warn, void *user, const char *name, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
