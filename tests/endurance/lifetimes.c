#include "lifetimes.h"

#include "device/backend.h"

#include <weft/weft.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 100, HEIGHT = 48, LAYER_WIDTH = 64, GARBAGE = 6, ROUNDS = 8 };

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            printf("FAILED: %s, line %d: %s\n", __func__, __LINE__, #condition);                   \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

static const int positions[] = {0, 0, WIDTH - LAYER_WIDTH, 0};
static const WeftCanvas canvas = {sizeof canvas, WIDTH, HEIGHT, false, positions};

/* A stitcher and a seam finder on one device, with their pictures. */
typedef struct Handles {
    WeftStitcher *stitcher;
    WeftSeams *seams;
    WeftImage layers[2], output;
    uint8_t layer_pixels[2][HEIGHT * LAYER_WIDTH], output_pixels[HEIGHT * WIDTH];
} Handles;

static WeftDevice *open_device(const char *name) {
    const WeftDeviceParams params = {.size = sizeof params, .name = name, .threads = 2};
    WeftDevice *device;
    REQUIRE(!weft_device_open(&params, &device, NULL));
    return device;
}

static void create_handles(Handles *handles, WeftDevice *device) {
    for (int layer = 0; layer < 2; layer++) {
        for (int at = 0; at < HEIGHT * LAYER_WIDTH; at++)
            handles->layer_pixels[layer][at] = (uint8_t)(60 + 30 * layer + at % 7 * 15);
        handles->layers[layer] =
            (WeftImage){.format = WEFT_FORMAT_GRAY, .width = LAYER_WIDTH, .height = HEIGHT};
        weft_image_wrap(&handles->layers[layer], handles->layer_pixels[layer]);
    }
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.still = true;
    params.format = WEFT_FORMAT_GRAY;
    REQUIRE(!weft_stitcher_create_for_layers(device, &canvas, handles->layers, 2, &params,
                                             &handles->stitcher, NULL));
    REQUIRE(!weft_seams_create(device, &canvas, handles->layers, 2, NULL, &handles->seams, NULL));
    handles->output = *weft_stitcher_output(handles->stitcher, 0);
    weft_image_wrap(&handles->output, handles->output_pixels);
}

static void *destroy_handles(void *argument) {
    const Handles *handles = argument;
    weft_stitcher_destroy(handles->stitcher);
    weft_seams_destroy(handles->seams);
    return NULL;
}

static void stitch(Handles *handles) {
    memset(handles->output_pixels, 0, sizeof handles->output_pixels);
    REQUIRE(!weft_stitcher_run(handles->stitcher, handles->layers, &handles->output, NULL));
}

static void allocate_and_free(WeftDevice *device) {
    WeftImage images[2];
    for (int index = 0; index < 2; index++) {
        images[index] = (WeftImage){.format = WEFT_FORMAT_GRAY, .width = WIDTH, .height = HEIGHT};
        images[index].memory = index ? weft_device_info(device)->memory : WEFT_MEMORY_HOST;
        REQUIRE(!weft_device_alloc_image(device, &images[index], NULL));
    }
    memset(images[0].planes[0].data, 1, (size_t)WIDTH * HEIGHT);
    for (int index = 0; index < 2; index++)
        weft_device_free_image(device, &images[index]);
}

typedef struct Collector {
    WeftDevice *device; /* The collector owns one reference. */
    pthread_barrier_t start;
    Handles garbage[GARBAGE];
} Collector;

static void *collect(void *argument) {
    Collector *collector = argument;
    pthread_barrier_wait(&collector->start);
    for (int index = 0; index < GARBAGE; index++) {
        destroy_handles(&collector->garbage[index]);
        allocate_and_free(collector->device);
    }
    weft_device_close(collector->device);
    return NULL;
}

/* Half of the collected stitchers have a frame in flight. Either thread may drop the last
 * reference to the device. */
static void destroy_while_the_device_is_in_use(const char *name) {
    static Collector collector;
    static Handles used;
    uint8_t expected[sizeof used.output_pixels];
    WeftDevice *device = open_device(name);
    create_handles(&used, device);
    stitch(&used);
    memcpy(expected, used.output_pixels, sizeof expected);
    for (int index = 0; index < GARBAGE; index++) {
        Handles *handles = &collector.garbage[index];
        create_handles(handles, device);
        if (index % 2)
            REQUIRE(
                !weft_stitcher_submit(handles->stitcher, handles->layers, &handles->output, NULL));
    }
    collector.device = weft_device_retain(device);
    pthread_t thread;
    pthread_barrier_init(&collector.start, NULL, 2);
    REQUIRE(!pthread_create(&thread, NULL, collect, &collector));
    pthread_barrier_wait(&collector.start);
    for (int round = 0; round < ROUNDS; round++) {
        stitch(&used);
        REQUIRE(!memcmp(expected, used.output_pixels, sizeof expected));
        allocate_and_free(device);
    }
    weft_device_close(device);
    destroy_handles(&used);
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&collector.start);
}

static void close_the_device_first(const char *name) {
    static Handles handles;
    uint8_t expected[sizeof handles.output_pixels];
    WeftDevice *device = open_device(name);
    create_handles(&handles, device);
    stitch(&handles);
    memcpy(expected, handles.output_pixels, sizeof expected);
    weft_device_close(device);
    REQUIRE(device->references == 2);
    stitch(&handles);
    REQUIRE(!memcmp(expected, handles.output_pixels, sizeof expected));
    weft_stitcher_destroy(handles.stitcher);
    handles.stitcher = NULL;
    REQUIRE(device->references == 1);
    REQUIRE(!weft_seams_coverage(handles.seams, 0, &handles.output, NULL));
    REQUIRE(handles.output_pixels[0] == 255 && handles.output_pixels[WIDTH - 1] == 0);
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, destroy_handles, &handles));
    pthread_join(thread, NULL);
}

/* A failure that one thread's work has recorded must still reach that thread. */
static void destroy_after_a_failure(const char *name) {
    static Handles handles;
    WeftDevice *device = open_device(name);
    create_handles(&handles, device);
    device_fail(device, WEFT_ERROR_DEVICE, "planted");
    destroy_handles(&handles);
    allocate_and_free(device);
    weft_device_close(weft_device_retain(device));
    WeftError error;
    REQUIRE(weft_device_finish(device, &error) == WEFT_ERROR_DEVICE);
    REQUIRE(strstr(error.message, "planted"));
    weft_device_close(device);
}

void check_lifetimes(const char *device_name) {
    destroy_while_the_device_is_in_use(device_name);
    close_the_device_first(device_name);
    destroy_after_a_failure(device_name);
    puts("ok lifetimes");
}
