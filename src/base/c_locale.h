/* Switches this thread to the C locale and back, so that numbers have a decimal point. */
#ifndef WEFT_BASE_C_LOCALE_H
#define WEFT_BASE_C_LOCALE_H

#include "base/error.h"

#include <locale.h>

static inline WeftStatus c_locale_enter(locale_t *previous, WeftError *error) {
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return FAIL_MEMORY(error);
    *previous = uselocale(c_locale);
    return WEFT_OK;
}

static inline void c_locale_leave(locale_t previous) {
    freelocale(uselocale(previous));
}

#endif
