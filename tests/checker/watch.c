#include "watch.h"

#include "base/util.h"
#include "buffers.h"
#include "kernels/table.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static const Kernel *const kernels[] = {
#define KERNEL_ROW(name) &kernel_##name,
#include "kernels/table.def"
    NULL,
};
static bool launched[COUNT_OF(kernels)];

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void time_launch(WeftDevice *device, const Kernel *kernel, const KernelShape *shape,
                        const DeviceRef *buffers, const void *args) {
    enum { ROUNDS = 5 };
    const Watch *watch = (const Watch *)device->backend;
    const int repeats = device->info.is_gpu ? 20 : 1;
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = microseconds();
        for (int repeat = 0; repeat < repeats; repeat++)
            watch->real->launch(device, kernel, shape, buffers, args);
        if (watch->real->finish)
            watch->real->finish(device);
        const double each = (microseconds() - start) / repeats;
        best = round ? MIN(best, each) : each;
    }
    printf("%-24s %-12s %10.1f us  %s\n", kernel->name, device->info.name, best,
           watch->state->description);
}

/* Flips the lowest bit of the first byte that the launch changed. */
static void spoil_launch(WeftDevice *device, const Kernel *kernel, const KernelShape *shape,
                         const DeviceRef *buffers, const void *args) {
    const Watch *watch = (const Watch *)device->backend;
    const CheckBuffer *all = watch->state->buffers;
    const int count = watch->state->buffer_count;
    u8 *before[MAX_CHECK_BUFFERS];
    for (int index = 0; index < count; index++)
        if ((before[index] = malloc(all[index].bytes + 1)))
            memcpy(before[index], all[index].host, all[index].bytes);
    watch->real->launch(device, kernel, shape, buffers, args);
    bool spoiled = false;
    for (int index = 0; index < count; index++) {
        for (size_t at = 0; before[index] && !spoiled && at < all[index].bytes; at++) {
            spoiled = before[index][at] != all[index].host[at];
            all[index].host[at] ^= spoiled;
        }
        free(before[index]);
    }
}

static void watched_launch(WeftDevice *device, const Kernel *kernel, const KernelShape *shape,
                           const DeviceRef *buffers, const void *args) {
    const Watch *watch = (const Watch *)device->backend;
    for (int index = 0; kernels[index]; index++)
        launched[index] |= kernels[index] == kernel;
    if (watch->timing)
        time_launch(device, kernel, shape, buffers, args);
    else if (watch->spoiled_kernel && !strcmp(watch->spoiled_kernel, kernel->name))
        spoil_launch(device, kernel, shape, buffers, args);
    else
        watch->real->launch(device, kernel, shape, buffers, args);
}

void watch_device(Watch *watch, WeftDevice *device) {
    watch->real = device->backend;
    watch->backend = *device->backend;
    watch->backend.launch = watched_launch;
    device->backend = &watch->backend;
}

int watch_report_unused(void) {
    int unused = 0;
    for (int index = 0; kernels[index]; index++)
        /* A kernel with no scalar form serves only devices that this machine may lack. */
        if (!launched[index] && kernels[index]->cpu[CPU_SCALAR]) {
            printf("FAILED: no case launches the kernel %s\n", kernels[index]->name);
            unused++;
        }
    return unused;
}
