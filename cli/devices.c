#include "run.h"

#include <stdio.h>
#include <string.h>

enum { MAX_DEVICES = 256 };

/* Only opening a device shows whether it can run the kernels. */
static void print_fault(const char *name) {
    WeftDeviceParams params;
    weft_device_defaults(&params, sizeof params);
    params.name = name;
    params.threads = 1;
    WeftDevice *device;
    WeftError error;
    if (weft_device_open(&params, &device, &error)) {
        const char *cause = strstr(error.message, ": ");
        printf(" (unusable: %s)", cause ? cause + 2 : error.message);
    }
    weft_device_close(device);
}

static WeftStatus list_devices(Run *run, WeftError *error) {
    static WeftDeviceInfo devices[MAX_DEVICES];
    const int count = weft_device_list(devices, MAX_DEVICES);
    TRY(run_open_device(run, error));
    const char *chosen = weft_device_info(run->device)->name;
    for (const WeftDeviceInfo *device = devices;
         device < devices + (count < MAX_DEVICES ? count : MAX_DEVICES); device++) {
        printf("%-11s %s", device->name, device->description);
        if (device->is_gpu)
            printf(", %.1f GiB", (double)device->memory_bytes / (1 << 30));
        if (strcmp(device->name, chosen) != 0)
            print_fault(device->name);
        else
            fputs(" (auto)", stdout);
        putchar('\n');
    }
    return WEFT_OK;
}

const Command devices_command = {
    .name = "devices",
    .summary = "list the CPU levels and GPUs that weft can use",
    .usage = "",
    .description = "Each line starts with a name for --device. The default is marked (auto),\n"
                   "and one that cannot run weft's kernels (unusable), with the cause.\n"
                   "Every device gives the same bytes.",
    .examples = "weft devices",
    .execute = list_devices,
};
