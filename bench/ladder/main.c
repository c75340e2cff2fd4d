#include "../gpu_timing.h"
#include "base/util.h"
#include "rungs.h"

#include <string.h>
#include <weft/edges.h>

static const char usage[] =
    "edges-ladder [MODE] [DEVICE]    checks each rung against scalar C, then times it\n"
    "  --check    only checks, at small sizes\n"
    "  --once     runs each rung once, for a profiler\n"
    "  DEVICE     cuda, the default, or opencl[:N]\n";

enum { WIDTH = 7680, HEIGHT = 4320 };

static WeftImage new_image(WeftDevice *device, WeftMemory memory, WeftFormat format, int width,
                           int height) {
    WeftImage image = {.format = format, .width = width, .height = height, .memory = memory};
    WeftError error;
    gpu_insist(weft_device_alloc_image(device, &image, &error), &error);
    return image;
}

/* Blocks of random colours with noise on top, so that weak and strong edges both occur. */
static void paint(const WeftImage *image) {
    u32 *pixels = image->planes[0].data, state = 1;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            const u32 block = (u32)(x / 11 * 7919 + y / 13 + 1) * 2654435761u;
            state = state * 1664525 + 1013904223;
            *pixels++ = (block ^ block >> 15) * 2246822519u ^ (state >> 3 & 0x1f1f1f1f);
        }
}

static Stages stages_new(WeftDevice *device, const WeftImage *picture) {
    const WeftMemory memory = device_memory(device);
    const int width = picture->width, height = picture->height;
    const Stages stages = {new_image(device, memory, WEFT_FORMAT_RGBA, width, height),
                           new_image(device, memory, WEFT_FORMAT_GRAY, width, height),
                           new_image(device, memory, WEFT_FORMAT_GRAY, width, height),
                           new_image(device, memory, WEFT_FORMAT_GRAY, width, height)};
    copy_image_queue(device, QUEUE_WORK, picture, &stages.source);
    gpu_finish_us(device);
    return stages;
}

static void stages_free(WeftDevice *device, Stages *stages) {
    weft_device_free_image(device, &stages->source);
    weft_device_free_image(device, &stages->gray);
    weft_device_free_image(device, &stages->blurred);
    weft_device_free_image(device, &stages->edges);
}

static bool check_size(WeftDevice *device, WeftDevice *scalar, int width, int height) {
    WeftImage picture = new_image(scalar, WEFT_MEMORY_HOST, WEFT_FORMAT_RGBA, width, height);
    WeftImage wanted = new_image(scalar, WEFT_MEMORY_HOST, WEFT_FORMAT_GRAY, width, height);
    WeftImage got = new_image(scalar, WEFT_MEMORY_HOST, WEFT_FORMAT_GRAY, width, height);
    const size_t bytes = weft_image_packed_bytes(&got);
    WeftError error;
    paint(&picture);
    gpu_insist(weft_edges(scalar, &picture, &wanted, NULL, &error), &error);
    Stages stages = stages_new(device, &picture);
    bool good = true;
    for (const Rung *rung = rungs; rung->number; rung++) {
        /* Nothing that the last rung left may pass for this one's work. */
        memset(got.planes[0].data, 0xa5, bytes);
        copy_image_queue(device, QUEUE_WORK, &got, &stages.gray);
        copy_image_queue(device, QUEUE_WORK, &got, &stages.blurred);
        copy_image_queue(device, QUEUE_WORK, &got, &stages.edges);
        rung_queue(device, rung, &stages);
        copy_image_queue(device, QUEUE_WORK, &stages.edges, &got);
        gpu_finish_us(device);
        if (memcmp(got.planes[0].data, wanted.planes[0].data, bytes) != 0) {
            printf("FAILED: rung %s differs from scalar C at %dx%d\n", rung->number, width, height);
            good = false;
        }
    }
    stages_free(device, &stages);
    weft_device_free_image(scalar, &picture);
    weft_device_free_image(scalar, &wanted);
    weft_device_free_image(scalar, &got);
    return good;
}

static bool check(WeftDevice *device, bool full_size_too) {
    static const int sizes[][2] = {{1, 1},   {2, 7},    {7, 2},      {33, 17},
                                   {240, 8}, {243, 79}, {1001, 131}, {WIDTH, HEIGHT}};
    const int count = COUNT_OF(sizes) - !full_size_too;
    WeftDevice *scalar = gpu_open("cpu:scalar");
    bool good = true;
    for (int index = 0; index < count; index++)
        good &= check_size(device, scalar, sizes[index][0], sizes[index][1]);
    weft_device_close(scalar);
    if (good)
        printf("Every rung equals scalar C at %d sizes.\n", count);
    return good;
}

typedef struct Timing {
    WeftDevice *device;
    const Rung *rung; /* NULL for NPP */
    Stages sets[GPU_SETS];
    WeftImage magnitude;
} Timing;

static void queue_set(void *context, int set) {
    const Timing *timing = context;
    if (timing->rung)
        rung_queue(timing->device, timing->rung, &timing->sets[set]);
#if WEFT_HAVE_NPP
    else
        npp_queue(timing->device, &timing->sets[set], &timing->magnitude);
#endif
}

/* Bandwidth counts only the bytes that any rung must move: RGBA in, and edges out. */
static double time_row(Timing *timing, const char *number, const char *idea, double copy_speed) {
    const double each = gpu_time_us(timing->device, queue_set, timing);
    const double speed = 5.0 * WIDTH * HEIGHT / each;
    printf("| %-4s | %-32s | %7.1f | %5.0f | %8.0f%% |\n", number, idea, each, speed / 1e3,
           100 * speed / copy_speed);
    return each;
}

static void time_rungs(Timing *timing) {
    const double copy_speed = gpu_copy_bytes_per_us(timing->device);
    printf("%s, RGBA to edges at %dx%d. Copy speed: %.0f GB/s.\n\n",
           weft_device_info(timing->device)->description, WIDTH, HEIGHT, copy_speed / 1e3);
    puts("| Rung | Idea                             |      us |  GB/s | of a copy |\n"
         "|------|----------------------------------|--------:|------:|----------:|");
    double classic = 0, last = 0;
    for (timing->rung = rungs; timing->rung->number; timing->rung++) {
        last = time_row(timing, timing->rung->number, timing->rung->idea, copy_speed);
        classic = strcmp(timing->rung->number, "8") != 0 ? classic : last;
    }
    timing->rung = NULL;
    if (WEFT_HAVE_NPP && !strcmp(weft_device_info(timing->device)->name, "cuda:0"))
        time_row(timing, "NPP", "four calls of NVIDIA's library", copy_speed);
    else
        puts("\nNPP is left out: it needs its libraries at build time, and the first CUDA card.");
    printf("\nThe library's kernel is %.2f times as fast as rung 8.\n", classic / last);
}

static void run_once(const Timing *timing) {
    for (const Rung *rung = rungs; rung->number; rung++) {
        printf("rung %s has %d kernels\n", rung->number, rung_kernels(rung));
        rung_queue(timing->device, rung, &timing->sets[0]);
    }
    gpu_finish_us(timing->device);
}

static void measure(WeftDevice *device, bool once) {
    WeftImage picture = new_image(device, WEFT_MEMORY_HOST, WEFT_FORMAT_RGBA, WIDTH, HEIGHT);
    paint(&picture);
    Timing timing = {.device = device};
    timing.magnitude = new_image(device, device_memory(device), WEFT_FORMAT_GRAY16, WIDTH, HEIGHT);
    const int sets = once ? 1 : GPU_SETS;
    for (int set = 0; set < sets; set++)
        timing.sets[set] = stages_new(device, &picture);
    if (once)
        run_once(&timing);
    else
        time_rungs(&timing);
    for (int set = 0; set < sets; set++)
        stages_free(device, &timing.sets[set]);
    weft_device_free_image(device, &timing.magnitude);
    weft_device_free_image(device, &picture);
}

int main(int count, char **words) {
    const char *mode = count > 1 && words[1][0] == '-' ? words[1] : "";
    const int named = *mode ? 2 : 1;
    const char *name = count > named ? words[named] : "cuda";
    const bool only_check = !strcmp(mode, "--check"), once = !strcmp(mode, "--once");
    if ((*mode && !only_check && !once) || count > named + 1 ||
        (strncmp(name, "cuda", 4) != 0 && strncmp(name, "opencl", 6) != 0)) {
        fputs(usage, stderr);
        return 2;
    }
    WeftDevice *device = gpu_open(name);
    if (!device) {
        printf("This machine has no device %s.\n", name);
        return SKIPPED;
    }
    const bool good = once || check(device, !only_check);
    if (good && !only_check)
        measure(device, once);
    weft_device_close(device);
    return !good;
}
