/* Fails the allocations of each job in turn, on the host and in the device's driver. The job must
 * then end with WEFT_ERROR_MEMORY and a message, or with its usual result; nothing may leak; and
 * the device must still work.
 *
 *     weft-allocations DEVICE [JOB...]
 *
 * Exits with 77 if there is no such device. */
#include "ledger.h"
#include "trial.h"

#include "device/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 3, SKIPPED = 77, EMULATED_STACK_DEPTH = 7 };

typedef struct Bench {
    const char *device_name, *folder;
    WeftDevice *device; /* shared, because a driver compiles its kernels anew for each */
} Bench;

static WeftStatus open_device(const char *name, WeftDevice **device, WeftError *error) {
    const WeftDeviceParams params = {.size = sizeof params, .name = name, .threads = THREADS};
    return weft_device_open(&params, device, error);
}

/* Scratch memory is released, so that each run allocates it again. */
static void drop_scratch(WeftDevice *device) {
    for (int slot = 0; slot < DEVICE_SCRATCH_SLOTS; slot++)
        device_free(device, device->scratch[slot].memory);
    memset(device->scratch, 0, sizeof device->scratch);
}

static WeftStatus run(const Bench *bench, const Job *job, uint64_t *digest, WeftError *error) {
    /* The first job also covers opening a device and loading a kernel. A device that takes batches
     * keeps their graphs until it is closed, which would look like a leak. */
    WeftDevice *own = NULL;
    if (job == jobs || bench->device->backend->launch_batch)
        TRY(open_device(bench->device_name, &own, error));
    const WeftStatus status = job_run(job, own ? own : bench->device, bench->folder, digest, error);
    weft_device_close(own);
    drop_scratch(bench->device);
    return status;
}

/* What is wrong with a run in which that request is refused, or NULL. */
static const char *fault_of(const Bench *bench, const Job *job, Side side, long number,
                            uint64_t expected, WeftError *error) {
    uint64_t digest = 0;
    ledger_start_run();
    ledger_plan_refusal(side, number);
    const WeftStatus status = run(bench, job, &digest, error);
    if (ledger_leak()) {
        snprintf(error->message, sizeof error->message, "%s", ledger_leak());
        return "leaks";
    }
    if (!status)
        return digest == expected ? NULL : "succeeds with another result";
    if (status != WEFT_ERROR_MEMORY || !ledger_refused())
        return "has the wrong status";
    if (error->status != status || !error->message[0])
        return "has no message";
    return weft_device_finish(bench->device, error) ? "leaves its failure on the device" : NULL;
}

/* The last run is refused nothing, and so shows that the failures did no lasting harm. */
static bool refuse_each(const Bench *bench, const Job *job, Side side, uint64_t expected) {
    const char *where = side == SIDE_HOST ? "on the host" : "in the driver";
    long number = 0, faults = 0;
    for (;; number++) {
        WeftError error = {0};
        const char *fault = fault_of(bench, job, side, number, expected, &error);
        if (fault)
            printf("FAILED: %s without allocation %ld %s (%s) %s: %s\n", job->name, number, where,
                   ledger_refused() ? ledger_refused() : "none", fault, error.message);
        faults += fault != NULL;
        if (!ledger_refused())
            break;
    }
    ledger_plan_refusal(side, -1);
    printf("%s: %ld allocations %s, %ld faults\n", job->name, number, where, faults);
    return !faults && (number || side == SIDE_DRIVER);
}

static bool check_job(const Bench *bench, const Job *job) {
    const bool has_driver = device_memory(bench->device) != WEFT_MEMORY_HOST;
    if (has_driver && job->host_only)
        return true;
    uint64_t expected = 0;
    WeftError error;
    if (run(bench, job, &expected, &error)) {
        printf("FAILED: %s: %s\n", job->name, error.message);
        return false;
    }
    const bool host_passes = refuse_each(bench, job, SIDE_HOST, expected);
    return (!has_driver || refuse_each(bench, job, SIDE_DRIVER, expected)) && host_passes;
}

int main(int count, char **words) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    char folder[] = "/tmp/weft-allocations-XXXXXX";
    Bench bench = {.device_name = count > 1 ? words[1] : "cpu", .folder = folder};
    WeftError error;
    if (open_device(bench.device_name, &bench.device, &error)) {
        puts(error.message);
        return SKIPPED;
    }
    if (!mkdtemp(folder)) {
        perror(folder);
        return 1;
    }
    /* A processor is slow to run GPU kernels, and the run on `cpu` covers the outer callers. */
    if (device_memory(bench.device) != WEFT_MEMORY_HOST && !weft_device_info(bench.device)->is_gpu)
        ledger_limit_stacks(EMULATED_STACK_DEPTH);
    bool passes = true;
    for (const Job *job = jobs; job->name; job++)
        if (job_is_chosen(job, words + 2, count > 2 ? count - 2 : 0))
            passes &= check_job(&bench, job);
    weft_device_close(bench.device);
    if (rmdir(folder)) {
        printf("FAILED: files were left in %s\n", folder);
        passes = false;
    }
    return !passes;
}
