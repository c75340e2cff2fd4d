/* Opening the CPU, for the libraries above the core that work on frames in host memory. */
#ifndef WEFT_BASE_HOST_DEVICE_H
#define WEFT_BASE_HOST_DEVICE_H

#include <weft/device.h>

static inline WeftStatus host_device_open(int threads, WeftDevice **device, WeftError *error) {
    WeftDeviceParams params;
    weft_device_defaults(&params, sizeof params);
    params.name = "cpu";
    params.threads = threads;
    return weft_device_open(&params, device, error);
}

#endif
