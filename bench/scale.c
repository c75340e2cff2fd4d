/* Times scaling between 7680x4320 and a fraction of it on a GPU, beside NPP and a plain copy.
 *
 *     bench-scale [DEVICE]
 */
#include "gpu_timing.h"

#include "base/image.h"
#include "base/util.h"

#include <string.h>
#include <weft/scale.h>

#if WEFT_HAVE_NPP
#include "npp_support.h"
#endif

enum { WIDTH = 7680, HEIGHT = 4320, UP = 0 };

typedef struct Case {
    WeftFormat format;
    int factor;
    bool is_translucent;
} Case;

static const Case cases[] = {
    {WEFT_FORMAT_GRAY, 2, false},    {WEFT_FORMAT_RGB24, 2, false},  {WEFT_FORMAT_RGBA, 2, false},
    {WEFT_FORMAT_GRAY, UP, false},   {WEFT_FORMAT_RGBA, UP, false},  {WEFT_FORMAT_RGBA, 2, true},
    {WEFT_FORMAT_RGBA, UP, true},    {WEFT_FORMAT_RGB24, UP, false}, {WEFT_FORMAT_RGB24, 3, false},
    {WEFT_FORMAT_RGBA, 3, false},    {WEFT_FORMAT_RGBA, 4, false},   {WEFT_FORMAT_NV12, 2, false},
    {WEFT_FORMAT_YUYV422, 2, false}, {WEFT_FORMAT_P010, 2, false},   {WEFT_FORMAT_RGBA, 8, false}};

typedef struct Job {
    WeftDevice *device;
    int factor;
    WeftImage sources[GPU_SETS], targets[GPU_SETS];
} Job;

static void by_weft(void *context, int set) {
    const Job *job = context;
    const WeftImage *source = &job->sources[set], *target = &job->targets[set];
    WeftError error;
    gpu_insist(job->factor ? weft_scale_down(job->device, source, target, job->factor, NULL, &error)
                           : weft_scale_up(job->device, source, target, NULL, &error),
               &error);
}

#if WEFT_HAVE_NPP
static void by_npp(void *context, int set) {
    static NppStreamContext stream;
    const Job *job = context;
    if (!stream.nMultiProcessorCount)
        stream = describe_stream(job->device);
    const WeftImage source = job->sources[set], target = job->targets[set];
    const NppiSize from = {source.width, source.height}, to = {target.width, target.height};
    npp_insist((source.format == WEFT_FORMAT_GRAY    ? nppiResize_8u_C1R_Ctx
                : source.format == WEFT_FORMAT_RGB24 ? nppiResize_8u_C3R_Ctx
                                                     : nppiResize_8u_C4R_Ctx)(
                   PLANE(source), from, (NppiRect){0, 0, from.width, from.height}, PLANE(target),
                   to, (NppiRect){0, 0, to.width, to.height},
                   job->factor ? NPPI_INTER_SUPER : NPPI_INTER_LINEAR, stream),
               "nppiResize");
}
#endif

static void make_opaque(Job *job) {
    WeftError error;
    WeftImage pixels = job->sources[0];
    pixels.memory = WEFT_MEMORY_HOST;
    gpu_insist(weft_image_alloc(&pixels, &error), &error);
    gpu_insist(weft_device_copy_image(job->device, &job->sources[0], &pixels, &error), &error);
    for (size_t at = 3, end = weft_image_packed_bytes(&pixels); at < end; at += 4)
        image_row(&pixels, 0, 0)[at] = 255;
    for (int set = 0; set < GPU_SETS; set++)
        gpu_insist(weft_device_copy_image(job->device, &pixels, &job->sources[set], &error),
                   &error);
    weft_image_free(&pixels);
}

static void measure(WeftDevice *device, Case chosen, double copy_speed) {
    const int ratio = chosen.factor ? chosen.factor : 2;
    const WeftImage large = {.format = chosen.format, .width = WIDTH, .height = HEIGHT};
    const WeftImage small = {
        .format = chosen.format, .width = WIDTH / ratio, .height = HEIGHT / ratio};
    Job job = {.device = device, .factor = chosen.factor};
    gpu_alloc_sets(device, chosen.factor ? large : small, job.sources);
    gpu_alloc_sets(device, chosen.factor ? small : large, job.targets);
    if (chosen.format == WEFT_FORMAT_RGBA && !chosen.is_translucent)
        make_opaque(&job);
    const double ours = gpu_time_us(device, by_weft, &job);
    const size_t bytes = weft_image_packed_bytes(&large) + weft_image_packed_bytes(&small);
    printf("| %s by %d | %s%s | %.1f | %.0f%% |", chosen.factor ? "down" : "up", ratio,
           weft_format_info(chosen.format)->name, chosen.is_translucent ? ", random alpha" : "",
           ours, 100 * (double)bytes / copy_speed / ours);
#if WEFT_HAVE_NPP
    if (device_memory(device) == WEFT_MEMORY_CUDA &&
        weft_format_info(chosen.format)->model != WEFT_MODEL_YUV) {
        const double theirs = gpu_time_us(device, by_npp, &job);
        printf(" %.1f | %.1f |", theirs, theirs / ours);
    }
#endif
    putchar('\n');
    gpu_free_sets(device, job.sources);
    gpu_free_sets(device, job.targets);
}

int main(int count, char **words) {
    WeftDevice *device = gpu_open(count > 1 ? words[1] : "cuda");
    if (!device) {
        puts("there is no such GPU");
        return SKIPPED;
    }
    const double copy_speed = gpu_copy_bytes_per_us(device);
    printf("%s copies at %.2f TB/s.\n\n", weft_device_info(device)->description, copy_speed / 1e6);
    puts("| Work | Format | us | Of copy speed | NPP, us | Times as fast "
         "|\n|---|---|---|---|---|---|");
    for (int index = 0; index < COUNT_OF(cases); index++)
        measure(device, cases[index], copy_speed);
    weft_device_close(device);
    return 0;
}
