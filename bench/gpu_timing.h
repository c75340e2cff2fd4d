/* Timing queued work on any device, and the copy speed to hold it against.
 *
 * Work rotates over GPU_SETS sets of buffers, so that the cache holds no input. A round queues
 * many calls and waits once, so the host's clock measures the device, gaps between kernels
 * included. Work that is not weft's goes into weft_device_queue(device). */
#ifndef WEFT_BENCH_GPU_TIMING_H
#define WEFT_BENCH_GPU_TIMING_H

#include "ops/staging.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { GPU_SETS = 12, GPU_ROUNDS = 9, GPU_LAPS = 8 };
enum { SKIPPED = 77 }; /* the exit status that bench/run.py counts so */

static inline double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Not getrusage: its peak starts at that of the process which ran this one. */
static inline double peak_mib(void) {
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    double kib = 0;
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", 6))
            kib = strtod(line + 6, NULL);
    if (status)
        fclose(status);
    return kib / 1024;
}

/* Queues one call on buffer set `set`, 0 to GPU_SETS - 1, and does not wait. */
typedef void GpuWork(void *context, int set);

static inline void gpu_insist(WeftStatus status, const WeftError *error) {
    if (status) {
        fprintf(stderr, "bench: %s\n", error->message);
        exit(1);
    }
}

/* NULL if the machine has no such device. Public calls on it do not wait. */
static inline WeftDevice *gpu_open(const char *name) {
    const WeftDeviceParams params = {.size = sizeof params, .name = name, .asynchronous = true};
    WeftDevice *device = NULL;
    return weft_device_open(&params, &device, NULL) ? NULL : device;
}

static inline double gpu_finish_us(WeftDevice *device) {
    WeftError error;
    gpu_insist(device_finish(device, &error), &error);
    return 1e3 * now_ms();
}

/* Microseconds a call: the median of GPU_ROUNDS rounds, after one that warms up. */
static inline double gpu_time_us(WeftDevice *device, GpuWork *work, void *context) {
    double sorted[GPU_ROUNDS];
    for (int set = 0; set < GPU_SETS; set++)
        work(context, set);
    for (int round = 0; round < GPU_ROUNDS; round++) {
        const double start = gpu_finish_us(device);
        for (int call = 0; call < GPU_LAPS * GPU_SETS; call++)
            work(context, call % GPU_SETS);
        const double each = (gpu_finish_us(device) - start) / (GPU_LAPS * GPU_SETS);
        int at = round;
        for (; at > 0 && sorted[at - 1] > each; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = each;
    }
    return sorted[GPU_ROUNDS / 2];
}

/* Gives each set an image like `description` in the device's memory, all with the same noise. */
static inline void gpu_alloc_sets(WeftDevice *device, WeftImage description,
                                  WeftImage sets[GPU_SETS]) {
    WeftError error;
    WeftImage noise = description;
    gpu_insist(weft_image_alloc(&noise, &error), &error);
    u32 *words = noise.planes[0].data, state = 1;
    for (size_t at = 0, count = (weft_image_packed_bytes(&noise) + 3) / 4; at < count; at++) {
        state = state * 1664525 + 1013904223;
        words[at] = state ^ state >> 16;
    }
    description.memory = device_memory(device);
    for (int set = 0; set < GPU_SETS; set++) {
        sets[set] = description;
        gpu_insist(weft_device_alloc_image(device, &sets[set], &error), &error);
        copy_image_queue(device, QUEUE_WORK, set ? &sets[0] : &noise, &sets[set]);
    }
    gpu_finish_us(device);
    weft_image_free(&noise);
}

static inline void gpu_free_sets(WeftDevice *device, WeftImage sets[GPU_SETS]) {
    for (int set = 0; set < GPU_SETS; set++)
        weft_device_free_image(device, &sets[set]);
}

typedef struct GpuCopies {
    WeftDevice *device;
    WeftImage sets[GPU_SETS];
} GpuCopies;

static inline void gpu_copy_set(void *context, int set) {
    GpuCopies *copies = context;
    copy_image_queue(copies->device, QUEUE_WORK, &copies->sets[set],
                     &copies->sets[(set + GPU_SETS / 2) % GPU_SETS]);
}

/* Bytes read plus bytes written in a microsecond, by the driver's copy of a 7680x4320 RGBA frame.
 * A kernel's floor is the bytes that it reads and writes, divided by this. */
static inline double gpu_copy_bytes_per_us(WeftDevice *device) {
    const WeftImage frame = {.format = WEFT_FORMAT_RGBA, .width = 7680, .height = 4320};
    GpuCopies copies = {.device = device};
    gpu_alloc_sets(device, frame, copies.sets);
    const double each = gpu_time_us(device, gpu_copy_set, &copies);
    gpu_free_sets(device, copies.sets);
    return 2 * (double)weft_image_packed_bytes(&frame) / each;
}

#endif
