/* Listing, choosing, opening and closing devices. */
#include "device/backend.h"

#include "base/params.h"
#include "base/util.h"

#include <stdio.h>
#include <string.h>

/* The back ends are listed in the order in which "auto" prefers them. */
static const Backend *const backends[] = {&backend_cuda, &backend_opencl, &backend_cpu};

static const WeftDeviceParams defaults = {.name = "auto"};

void weft_device_defaults(WeftDeviceParams *params, size_t size) {
    params_write(params, size, &defaults, sizeof defaults);
}

int weft_device_list(WeftDeviceInfo *devices, int capacity) {
    int total = 0;
    for (int kind = 0; kind < COUNT_OF(backends); kind++) {
        WeftDeviceInfo infos[BACKEND_MAX_DEVICES] = {0};
        const int count = backends[kind]->list(infos);
        for (int index = 0; index < count; index++, total++)
            if (total < capacity)
                devices[total] = infos[index];
    }
    return total;
}

/* Returns the index of the device `name` in the back end's list, or -1. */
static int find(const Backend *backend, const char *name) {
    const bool automatic = !strcmp(name, "auto"), any = !strcmp(name, backend->name);
    if (!automatic && strncmp(name, backend->name, strlen(backend->name)) != 0)
        return -1;
    WeftDeviceInfo infos[BACKEND_MAX_DEVICES] = {0};
    const int count = backend->list(infos);
    for (int index = 0; index < count; index++)
        if (!strcmp(name, infos[index].name) || ((automatic || any) && infos[index].is_gpu))
            return index;
    return count && (any || (automatic && backend == &backend_cpu)) ? 0 : -1;
}

static WeftStatus start(const Backend *backend, int index, const WeftDeviceParams *params,
                        WeftDevice **opened, WeftError *error) {
    WeftDevice *device = calloc(1, sizeof *device);
    if (!device)
        return FAIL_MEMORY(error);
    device->backend = backend;
    atomic_init(&device->references, 1);
    device->asynchronous = params->asynchronous;
    snprintf(device->info.name, sizeof device->info.name, "%s", backend->name);
    const int threads = params->threads ? params->threads : cpu_core_count();
    WeftStatus status = pool_create(CLAMP(threads, 1, WEFT_MAX_THREADS), &device->pool, error);
    if (!status) {
        backend->open(device, index, params->queue);
        status = device_status(device, error);
    }
    if (status)
        weft_device_close(device);
    else
        *opened = device;
    return status;
}

WeftStatus weft_device_open(const WeftDeviceParams *given, WeftDevice **device, WeftError *error) {
    WeftDeviceParams params = defaults;
    if (!device)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the place for the device is NULL");
    *device = NULL;
    TRY(params_read(&params, sizeof params, given, error));
    const char *name = params.name ? params.name : defaults.name;
    if (params.threads < 0 || params.threads > WEFT_MAX_THREADS)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%d threads; expected 0 to %d", params.threads,
                    WEFT_MAX_THREADS);
    if (params.queue && strcmp(name, "cuda") != 0 && strcmp(name, "opencl") != 0)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "%s: with a queue, the device's name is \"cuda\" or \"opencl\"", name);
    for (int kind = 0; kind < COUNT_OF(backends); kind++) {
        const int index = find(backends[kind], name);
        if (index < 0)
            continue;
        /* "auto" goes on to the next back end if a GPU is busy or too old. */
        const bool last_resort = strcmp(name, "auto") != 0 || backends[kind] == &backend_cpu;
        const WeftStatus status =
            start(backends[kind], index, &params, device, last_resort ? error : NULL);
        if (!status || last_resort)
            return status;
    }
    return FAIL(error, WEFT_ERROR_DEVICE,
                "%s: no such device in this machine or this build; `weft devices` lists them",
                name);
}

WeftDevice *weft_device_retain(WeftDevice *device) {
    if (device)
        atomic_fetch_add(&device->references, 1);
    return device;
}

void weft_device_close(WeftDevice *device) {
    if (!device || atomic_fetch_sub(&device->references, 1) > 1)
        return;
    if (device->state) {
        device_drain(device);
        for (int slot = 0; slot < DEVICE_SCRATCH_SLOTS; slot++)
            device_free(device, device->scratch[slot].memory);
        device->backend->close(device);
    }
    pool_destroy(device->pool);
    free(device);
}

const WeftDeviceInfo *weft_device_info(const WeftDevice *device) {
    return &device->info;
}

int weft_core_count(void) {
    return cpu_core_count();
}

void *weft_device_queue(const WeftDevice *device) {
    return device->queues[QUEUE_WORK];
}

void *weft_device_context(const WeftDevice *device) {
    return device->context;
}

WeftStatus weft_device_finish(WeftDevice *device, WeftError *error) {
    return device_finish(device, error);
}
