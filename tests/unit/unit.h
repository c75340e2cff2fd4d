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

/* Runs the tests with each device open in `device`, and adds the failures to `failed`. It is a
 * macro because cmocka takes the number of tests from the size of the array. */
#define RUN_ON_EACH_DEVICE(tests, device, failed)                                                  \
    do {                                                                                           \
        WeftDeviceInfo infos[MAX_TEST_DEVICES];                                                    \
        const int count = weft_device_list(infos, MAX_TEST_DEVICES);                               \
        for (int index = 0; index < count && index < MAX_TEST_DEVICES; index++) {                  \
            (device) = open_device(infos[index].name, 2);                                          \
            (failed) += cmocka_run_group_tests_name(infos[index].name, tests, NULL, NULL);         \
            weft_device_close(device);                                                             \
        }                                                                                          \
    } while (0)

#endif
