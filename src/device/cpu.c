/* The CPU back end, which runs a kernel's jobs on the device's thread pool. */
#include "device/backend.h"

#include "base/util.h"

#include <stdio.h>
#include <string.h>

/* This is enough for the stitcher's kernels, which must not allocate in mid-frame. Pages that are
 * never touched cost nothing. */
enum { INITIAL_SCRATCH_BYTES = 256 << 10 };

typedef struct Cpu {
    CpuLevel level;
    u8 *scratch;
    size_t scratch_bytes;
} Cpu;

typedef struct Launch {
    const Cpu *cpu;
    CpuKernel *run;
    u8 *buffers[KERNEL_MAX_BUFFERS];
    const void *args;
} Launch;

static int fastest_first(CpuLevel levels[CPU_LEVELS]) {
    int count = 0;
    for (int level = CPU_LEVELS - 1; level >= 0; level--)
        if (cpu_level_available((CpuLevel)level))
            levels[count++] = (CpuLevel)level;
    return count;
}

static void describe(CpuLevel level, int threads, WeftDeviceInfo *info) {
    snprintf(info->name, sizeof info->name, "cpu:%s", cpu_level_name(level));
    snprintf(info->description, sizeof info->description, "this processor, %d thread%s", threads,
             threads == 1 ? "" : "s");
    info->memory = WEFT_MEMORY_HOST;
}

static int cpu_list(WeftDeviceInfo infos[BACKEND_MAX_DEVICES], WeftError *absence) {
    (void)absence;
    CpuLevel levels[CPU_LEVELS];
    const int count = fastest_first(levels);
    for (int index = 0; index < count; index++)
        describe(levels[index], cpu_core_count(), &infos[index]);
    return count;
}

static bool reserve_scratch(WeftDevice *device, size_t bytes) {
    Cpu *cpu = device->state;
    if (bytes <= cpu->scratch_bytes)
        return true;
    bytes = ROUND_UP(bytes, CACHE_LINE);
    free(cpu->scratch);
    cpu->scratch = alloc_aligned(bytes * (size_t)pool_threads(device->pool));
    cpu->scratch_bytes = cpu->scratch ? bytes : 0;
    if (!cpu->scratch)
        device_fail(device, WEFT_ERROR_MEMORY, "out of memory");
    return cpu->scratch;
}

static void cpu_open(WeftDevice *device, int index, void *queue) {
    (void)queue;
    Cpu *cpu = device->state = calloc(1, sizeof *cpu);
    if (!cpu) {
        device_fail(device, WEFT_ERROR_MEMORY, "out of memory");
        return;
    }
    CpuLevel levels[CPU_LEVELS] = {0};
    fastest_first(levels);
    cpu->level = levels[index];
    describe(cpu->level, pool_threads(device->pool), &device->info);
    reserve_scratch(device, INITIAL_SCRATCH_BYTES);
}

static void cpu_close(WeftDevice *device) {
    Cpu *cpu = device->state;
    free(cpu->scratch);
    free(cpu);
}

static void *cpu_alloc(WeftDevice *device, size_t bytes, bool pinned) {
    (void)device, (void)pinned;
    return alloc_aligned(bytes);
}

static void cpu_free(WeftDevice *device, void *handle, bool pinned) {
    (void)device, (void)pinned;
    free(handle);
}

static size_t cpu_free_bytes(WeftDevice *device) {
    (void)device;
    return SIZE_MAX;
}

static void cpu_copy(WeftDevice *device, Queue queue, const DeviceCopy *copy) {
    (void)device, (void)queue;
    for (size_t row = 0; row < copy->rows; row++)
        memcpy(ref_address(copy->target) + row * copy->target_stride,
               ref_address(copy->source) + row * copy->source_stride, copy->row_bytes);
}

static void run_job(void *context, int job, int worker) {
    const Launch *launch = context;
    const KernelCall call = {launch->buffers, launch->args,
                             launch->cpu->scratch + (size_t)worker * launch->cpu->scratch_bytes};
    launch->run(&call, job);
}

static void cpu_launch(WeftDevice *device, const Kernel *kernel, const KernelShape *shape,
                       const DeviceRef *buffers, const void *args) {
    const Cpu *cpu = device->state;
    CpuKernel *tuned = kernel->cpu[cpu->level];
    Launch launch = {.cpu = cpu, .run = tuned ? tuned : kernel->cpu[CPU_SCALAR], .args = args};
    for (int index = 0; index < kernel->buffer_count; index++)
        launch.buffers[index] = ref_address(buffers[index]);
    if (reserve_scratch(device, shape->scratch_bytes))
        pool_run(device->pool, shape->jobs, run_job, &launch);
}

const Backend backend_cpu = {
    .name = "cpu",
    .has_addresses = true,
    .list = cpu_list,
    .open = cpu_open,
    .close = cpu_close,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .free_bytes = cpu_free_bytes,
    .copy = cpu_copy,
    .launch = cpu_launch,
};
