/* Stands between a device and its back end, to count, time or spoil launches. */
#ifndef WEFT_TESTS_CHECKER_WATCH_H
#define WEFT_TESTS_CHECKER_WATCH_H

#include "device/backend.h"

typedef struct Watch {
    /* This comes first, so that the device's pointer to its back end also points to the watch. */
    Backend backend;
    const Backend *real;
    bool timing;
    const char *spoiled_kernel; /* This kernel's output gets a one-bit fault, on the CPU only. */
    struct CheckState *state;
} Watch;

void watch_device(Watch *watch, WeftDevice *device);

/* Prints the kernels that no watched device has launched, and returns their number. */
int watch_report_unused(void);

#endif
