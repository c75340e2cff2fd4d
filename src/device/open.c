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
        const int count = backends[kind]->list(infos, NULL);
        for (int index = 0; index < count; index++, total++)
            if (devices && total < capacity)
                devices[total] = infos[index];
    }
    return total;
}

/* Returns whether `name` asks for the device. "auto" and a back end's name ask for each GPU.
 * Without one, a back end's name asks for its first device, and "auto" for the CPU's. */
static bool is_asked_for(const char *name, const Backend *backend, const WeftDeviceInfo *infos,
                         int count, int index) {
    const bool automatic = !strcmp(name, "auto");
    if (!automatic && strcmp(name, backend->name) != 0)
        return !strcmp(name, infos[index].name);
    for (int other = 0; other < count; other++)
        if (infos[other].is_gpu)
            return infos[index].is_gpu;
    return index == 0 && (!automatic || backend == &backend_cpu);
}

static WeftStatus start(const Backend *backend, int index, const WeftDeviceParams *params,
                        WeftDevice **opened, WeftError *error) {
    WeftDevice *device = calloc(1, sizeof *device);
    if (!device)
        return FAIL_MEMORY(error);
    device->backend = backend;
    atomic_init(&device->references, 1);
    device->limits = (BlockLimits){USUAL_BLOCK_THREADS, USUAL_SHARED_BYTES};
    device->asynchronous = params->asynchronous;
    snprintf(device->info.name, sizeof device->info.name, "%s", backend->name);
    const int threads = cpu_thread_count(params->threads);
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

/* Opens the first of a back end's devices that `name` asks for and that works. `failure` keeps the
 * first cause for which one was passed over. */
static void open_first(const Backend *backend, const char *name, const WeftDeviceParams *params,
                       WeftDevice **device, WeftError *failure) {
    const bool automatic = !strcmp(name, "auto");
    const size_t length = strcspn(name, ":");
    if (!automatic && (strncmp(name, backend->name, length) != 0 || backend->name[length]))
        return;
    WeftDeviceInfo infos[BACKEND_MAX_DEVICES] = {0};
    WeftError absence = {0};
    const int count = backend->list(infos, &absence);
    if (absence.status == WEFT_ERROR_DEVICE && !failure->status)
        error_set(failure, WEFT_ERROR_DEVICE, "%s: %s", automatic ? backend->name : name,
                  absence.message);
    else if (absence.status && !automatic)
        error_set(failure, WEFT_ERROR_DEVICE, "%s: no such device: %s", name, absence.message);
    for (int index = 0; index < count && !*device; index++) {
        if (is_asked_for(name, backend, infos, count, index))
            start(backend, index, params, device, failure->status ? NULL : failure);
        /* A queue has only one device. */
        if (params->queue && failure->status)
            return;
    }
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
    WeftError failure = {0};
    for (int kind = 0; kind < COUNT_OF(backends) && !*device; kind++)
        open_first(backends[kind], name, &params, device, &failure);
    if (!*device && failure.status)
        return FAIL(error, failure.status, "%s", failure.message);
    if (!*device)
        return FAIL(error, WEFT_ERROR_DEVICE,
                    "%s: no such device in this machine or this build; `weft devices` lists them",
                    name);
    if (failure.status && params.warn) {
        error_set(&failure, failure.status, "%s; using %s instead", failure.message,
                  (*device)->info.name);
        params.warn(params.user, failure.message);
    }
    return WEFT_OK;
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
        fence_destroy(device, &device->urgent_fence);
        device->backend->close(device);
    }
    pool_destroy(device->pool);
    free(device->batch);
    free(device);
}

const WeftDeviceInfo *weft_device_info(const WeftDevice *device) {
    return device ? &device->info : NULL;
}

int weft_core_count(void) {
    return cpu_core_count();
}

void *weft_device_queue(const WeftDevice *device) {
    return device ? device->queues[QUEUE_WORK] : NULL;
}

void *weft_device_context(const WeftDevice *device) {
    return device ? device->context : NULL;
}

WeftStatus weft_device_finish(WeftDevice *device, WeftError *error) {
    if (!device)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the device is NULL");
    return device_finish(device, error);
}
