/* Times weft_demosaic on 6000x4000 noise in a device's own memory; the CPU gets one thread.
 *
 *     bench-demosaic DEVICE [CASE]
 *
 * Prints a line for each case: its name, milliseconds, and MiB of host memory beyond the images. */
#include "gpu_timing.h"

#include "base/util.h"

#include <string.h>
#include <weft/demosaic.h>

enum { WIDTH = 6000, HEIGHT = 4000, CPU_ROUNDS = 5 };

typedef struct Case {
    const char *name;
    WeftDemosaicMethod method;
    int median, bits;
    int orientation; /* of a camera's photo, with levels, matrix and curve; else 0 */
} Case;

static const Case cases[] = {
    {"ahd_no_median", WEFT_DEMOSAIC_AHD, 0, 16, 0},     {"ahd", WEFT_DEMOSAIC_AHD, -1, 16, 0},
    {"ahd_8_bits", WEFT_DEMOSAIC_AHD, -1, 8, 0},        {"fine", WEFT_DEMOSAIC_FINE, -1, 16, 0},
    {"bilinear", WEFT_DEMOSAIC_BILINEAR, -1, 16, 0},    {"ahd_photo", WEFT_DEMOSAIC_AHD, -1, 16, 1},
    {"ahd_photo_turned", WEFT_DEMOSAIC_AHD, -1, 16, 6},
};

typedef struct Work {
    WeftDevice *device;
    WeftDemosaicParams params;
    WeftImage sources[GPU_SETS], targets[GPU_SETS];
} Work;

static void demosaic_set(void *context, int set) {
    Work *work = context;
    WeftError error;
    gpu_insist(weft_demosaic(work->device, &work->sources[set], &work->targets[set], &work->params,
                             &error),
               &error);
}

static void alloc_noise(WeftImage *image) {
    WeftError error;
    gpu_insist(weft_image_alloc(image, &error), &error);
    u8 *bytes = image->planes[0].data;
    u32 state = 1;
    for (size_t at = 0, count = weft_image_packed_bytes(image); at < count; at++)
        bytes[at] = (u8)((state = state * 1664525 + 1013904223) >> 24);
}

static void time_on_cpu(Work *work, const char *name) {
    alloc_noise(work->sources);
    alloc_noise(work->targets);
    const double before = peak_mib();
    double best = 1e30;
    for (int round = 0; round < CPU_ROUNDS; round++) {
        const double start = gpu_finish_us(work->device);
        demosaic_set(work, 0);
        const double took = gpu_finish_us(work->device) - start;
        best = MIN(best, took);
    }
    printf("%-17s %8.3f %6.2f\n", name, best / 1e3, peak_mib() - before);
    weft_image_free(work->sources);
    weft_image_free(work->targets);
}

static void time_on_gpu(Work *work, const char *name) {
    gpu_alloc_sets(work->device, work->sources[0], work->sources);
    gpu_alloc_sets(work->device, work->targets[0], work->targets);
    const double before = peak_mib(), took = gpu_time_us(work->device, demosaic_set, work);
    printf("%-17s %8.3f %6.2f\n", name, took / 1e3, peak_mib() - before);
    gpu_free_sets(work->device, work->sources);
    gpu_free_sets(work->device, work->targets);
}

static void time_case(WeftDevice *device, const Case *chosen) {
    const WeftSensor sensor = {.size = sizeof sensor,
                               .black = {256, 256, 256, 256},
                               .white = 65000,
                               .gains = {2, 1, 1, 1.5},
                               .matrix = {{1.8, -0.9, 0.1}, {-0.2, 1.7, -0.5}, {0, -0.5, 1.5}},
                               .orientation = chosen->orientation};
    Work work = {.device = device};
    weft_demosaic_defaults(&work.params, sizeof work.params);
    work.params.method = chosen->method;
    work.params.median = chosen->median;
    work.params.sensor = chosen->orientation ? &sensor : NULL;
    work.sources[0] = (WeftImage){.format = chosen->bits == 8 ? WEFT_FORMAT_BAYER_RGGB8
                                                              : WEFT_FORMAT_BAYER_RGGB16,
                                  .width = WIDTH,
                                  .height = HEIGHT};
    WeftError error;
    gpu_insist(weft_demosaic_describe(work.sources, &work.params, work.targets, &error), &error);
    if (device_memory(device) == WEFT_MEMORY_HOST)
        time_on_cpu(&work, chosen->name);
    else
        time_on_gpu(&work, chosen->name);
}

int main(int argc, char **argv) {
    const WeftDeviceParams params = {.size = sizeof params,
                                     .name = argc > 1 ? argv[1] : "auto",
                                     .threads = 1,
                                     .asynchronous = true};
    WeftDevice *device = NULL;
    WeftError error;
    if (weft_device_open(&params, &device, &error)) {
        puts(error.message);
        return SKIPPED;
    }
    printf("%-17s %8s %6s\n", weft_device_info(device)->name, "ms", "MiB");
    for (int index = 0; index < COUNT_OF(cases); index++)
        if (argc < 3 || !strcmp(argv[2], cases[index].name))
            time_case(device, &cases[index]);
    weft_device_close(device);
    return 0;
}
