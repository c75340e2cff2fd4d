/* cmocka with the headers that it needs first, and what every unit test shares. */
#ifndef WEFT_TESTS_UNIT_H
#define WEFT_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <weft/weft.h>

enum { MAX_TEST_DEVICES = 16 };

/* Expects a WeftError named `error` in scope. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != WEFT_OK)                                                                     \
            fail_msg("%s", error.message);                                                         \
    } while (0)

static inline WeftDevice *open_device(const char *name, int threads) {
    WeftDeviceParams params;
    WeftDevice *device = NULL;
    WeftError error;
    weft_device_defaults(&params, sizeof params);
    params.name = name;
    params.threads = threads;
    assert_ok(weft_device_open(&params, &device, &error));
    return device;
}

#endif
