#include "run.h"

#include <stdio.h>
#include <string.h>

enum { MAX_DEVICES = 256 };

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
        puts(strcmp(device->name, chosen) != 0 ? "" : " (auto)");
    }
    return WEFT_OK;
}

const Command devices_command = {
    .name = "devices",
    .summary = "list where the work can run",
    .usage = "",
    .description = "Each line starts with a name for --device. The default is marked (auto).\n"
                   "Every device gives the same bytes.",
    .examples = "weft devices",
    .execute = list_devices,
};
