/* Times the stitcher alone on a folder that `rigsim.py make --raw` has filled.
 *
 *     bench-stitch FOLDER DEVICE auto|hold|centre device|pinned [THREADS [FRAMES [VARIANT]]]
 *
 * The frames lie in the device's memory, or in pinned host memory with copies overlapped. They are
 * played forwards and backwards, so that subjects move smoothly. Prints one line of JSON.
 *
 * A variant takes turns with the plain run, so that both meet the same machine. It is a list of
 * these, with commas: `moving` turns the view in every frame, `queued` keeps several frames in
 * flight, `flow` mends parallax, `10bit` takes P010, and `gains` makes every colour pass a gain. */
#include "gpu_timing.h"

#include "base/image.h"
#include "base/util.h"

#include <math.h>
#include <string.h>
#include <weft/rig.h>
#include <weft/stitch.h>

enum { MOST_CAMERAS = 64, MOST_FRAMES = 40, MOST_STEPS = 2000 };

typedef struct Film {
    WeftDevice *device;
    WeftMemory memory;
    WeftFormat format;
    int cameras, count;
    WeftImage frames[MOST_FRAMES][MOST_CAMERAS], panoramas[WEFT_MAX_IN_FLIGHT];
} Film;

/* P010 has NV12's layout, with each byte at the top of a word. */
static void widen(const WeftImage *nv12, const WeftImage *p010) {
    const u8 *from = nv12->planes[0].data;
    u16 *to = p010->planes[0].data;
    for (size_t at = 0; at < weft_image_packed_bytes(nv12); at++)
        to[at] = (u16)(from[at] << 8);
}

static void load_camera(Film *film, const char *folder, const WeftRig *rig, int index) {
    WeftCamera camera;
    WeftError error;
    char path[4096];
    weft_rig_get_camera(rig, index, &camera, sizeof camera);
    snprintf(path, sizeof path, "%s/cam%d.yuv", folder, index);
    WeftImage read = {.format = WEFT_FORMAT_NV12, .width = camera.width, .height = camera.height};
    WeftImage wide = {.format = WEFT_FORMAT_P010, .width = read.width, .height = read.height};
    const WeftImage *given = film->format == wide.format ? &wide : &read;
    gpu_insist(weft_image_alloc(&read, &error), &error);
    if (given == &wide)
        gpu_insist(weft_image_alloc(&wide, &error), &error);
    FILE *file = fopen(path, "rb");
    for (film->count = 0; file && film->count < MOST_FRAMES &&
                          fread(read.planes[0].data, weft_image_packed_bytes(&read), 1, file);) {
        WeftImage *frame = &film->frames[film->count++][index];
        if (given == &wide)
            widen(&read, &wide);
        *frame = *given;
        frame->memory = film->memory;
        gpu_insist(weft_device_alloc_image(film->device, frame, &error), &error);
        gpu_insist(weft_device_copy_image(film->device, given, frame, &error), &error);
    }
    if (!file || fclose(file) || film->count < 2) {
        fprintf(stderr, "bench: %s does not hold two frames\n", path);
        exit(1);
    }
    weft_image_free(&read);
    weft_image_free(&wide);
}

static void load_film(Film *film, const char *folder, const WeftRig *rig, int in_flight) {
    WeftError error;
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    film->cameras = MIN(weft_rig_camera_count(rig), MOST_CAMERAS);
    for (int index = 0; index < film->cameras; index++)
        load_camera(film, folder, rig, index);
    for (WeftImage *panorama = film->panoramas; panorama < film->panoramas + in_flight;
         panorama++) {
        *panorama = (WeftImage){film->format, view.width, view.height, .memory = film->memory};
        gpu_insist(weft_device_alloc_image(film->device, panorama, &error), &error);
        if (device_memory(film->device) == WEFT_MEMORY_HOST)
            memset(panorama->planes[0].data, 0, weft_image_packed_bytes(panorama));
    }
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The view sways by up to 20 degrees as it pans, as a stabilised camera's does. */
static void turn_view(WeftStitcher *stitcher, WeftView view, int step) {
    WeftError error;
    view.yaw += 0.7 * step;
    view.pitch += 20 * sin(0.11 * step);
    view.roll += 20 * sin(0.07 * step);
    gpu_insist(weft_stitcher_set_view(stitcher, &view, &error), &error);
}

/* Gives the time from each frame's end to the next one's. The view moves if one is given. */
static void play(const Film *film, WeftStitcher *stitcher, int in_flight, const WeftView *moving,
                 int steps, double *times) {
    WeftError error;
    double last = now_ms();
    for (int step = 0; step < steps + in_flight - 1; step++) {
        const int phase = step % (2 * film->count - 2);
        if (moving)
            turn_view(stitcher, *moving, step + 1);
        if (step < steps)
            gpu_insist(weft_stitcher_submit(stitcher,
                                            film->frames[MIN(phase, 2 * film->count - 2 - phase)],
                                            &film->panoramas[step % in_flight], &error),
                       &error);
        if (step + 1 < in_flight)
            continue;
        gpu_insist(weft_stitcher_wait(stitcher, &error), &error);
        const double now = now_ms();
        times[step + 1 - in_flight] = now - last;
        last = now;
    }
}

/* How long the bus takes for a frame's copies, with both directions at once. */
static double bus_ms(const Film *film) {
    enum { ROUNDS = 20 };
    WeftError error;
    WeftImage camera = film->frames[0][0], panorama = film->panoramas[0];
    camera.memory = panorama.memory = device_memory(film->device);
    gpu_insist(weft_device_alloc_image(film->device, &camera, &error), &error);
    gpu_insist(weft_device_alloc_image(film->device, &panorama, &error), &error);
    const double start = gpu_finish_us(film->device);
    for (int round = 0; round < ROUNDS; round++) {
        for (int index = 0; index < film->cameras; index++)
            copy_image_queue(film->device, QUEUE_UPLOAD, &film->frames[round % film->count][index],
                             &camera);
        copy_image_queue(film->device, QUEUE_DOWNLOAD, &panorama, &film->panoramas[0]);
    }
    return (gpu_finish_us(film->device) - start) / ROUNDS / 1e3;
}

static double mean_of(const double *times, int count) {
    double sum = 0;
    for (int step = 0; step < count; step++)
        sum += times[step];
    return sum / count;
}

static void measure(Film *film, const char *folder, const WeftRig *rig, const char *seam, int steps,
                    const char *variant) {
    static double times[MOST_STEPS], variant_times[MOST_STEPS];
    static Film deep;
    WeftError error;
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    const bool is_pinned = film->memory != device_memory(film->device);
    const int in_flight = is_pinned ? WEFT_MAX_IN_FLIGHT : 1;
    const int variant_in_flight = strstr(variant, "queued") ? WEFT_MAX_IN_FLIGHT : in_flight;
    deep = (Film){film->device, film->memory, .format = WEFT_FORMAT_P010};
    Film *varied_film = strstr(variant, "10bit") ? &deep : film;
    load_film(film, folder, rig, variant_in_flight);
    if (varied_film != film)
        load_film(varied_film, folder, rig, variant_in_flight);
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.seam = !strcmp(seam, "hold")     ? WEFT_SEAM_HOLD
                  : !strcmp(seam, "centre") ? WEFT_SEAM_CENTRE
                                            : WEFT_SEAM_AUTO;
    WeftStitcher *stitcher;
    const double before = peak_mib(), start = now_ms();
    gpu_insist(weft_stitcher_create(film->device, rig, film->frames[0], film->cameras, &params,
                                    &stitcher, &error),
               &error);
    const double planning = now_ms() - start;
    WeftStitcher *varied = NULL;
    if (strstr(variant, "flow"))
        params.parallax = WEFT_PARALLAX_FLOW;
    if (strstr(variant, "gains"))
        params.ev = 0.2;
    if (*variant)
        gpu_insist(weft_stitcher_create(film->device, rig, varied_film->frames[0], film->cameras,
                                        &params, &varied, &error),
                   &error);
    const int cycle = 2 * film->count - 2;
    play(film, stitcher, in_flight, NULL, cycle, times);
    const double first = times[0];
    if (varied)
        play(varied_film, varied, in_flight, NULL, cycle, times);
    const int turn = *variant ? ROUND_UP(DIVIDE_UP(steps, 4), cycle) : steps;
    for (int done = 0; done < steps; done += turn) {
        const int count = MIN(turn, steps - done);
        play(film, stitcher, in_flight, NULL, count, times + done);
        if (varied)
            play(varied_film, varied, variant_in_flight, strstr(variant, "moving") ? &view : NULL,
                 count, variant_times + done);
    }
    qsort(times, (size_t)steps, sizeof *times, compare_times);
    printf("{\"device\": \"%s\", \"plan_ms\": %.1f, \"first_ms\": %.1f, \"ms_per_frame\": %.3f, "
           "\"ms_p99\": %.3f, \"variant_ms\": %.3f, \"mib\": %.0f, \"bus_ms\": %.3f}\n",
           weft_device_info(film->device)->description, planning, first, mean_of(times, steps),
           times[(steps - 1) * 99 / 100], mean_of(variant_times, steps), peak_mib() - before,
           is_pinned ? bus_ms(film) : 0);
    weft_stitcher_destroy(varied);
    weft_stitcher_destroy(stitcher);
}

int main(int count, char **words) {
    static Film film = {.format = WEFT_FORMAT_NV12};
    if (count < 5) {
        fputs("bench-stitch FOLDER DEVICE auto|hold|centre device|pinned "
              "[THREADS [FRAMES [VARIANT]]]\n",
              stderr);
        return 2;
    }
    const WeftDeviceParams params = {sizeof params, words[2],
                                     .threads = count > 5 ? (int)strtol(words[5], NULL, 10) : 0};
    if (weft_device_open(&params, &film.device, NULL)) {
        puts("there is no such device");
        return SKIPPED;
    }
    char path[4096];
    WeftRig *rig;
    WeftError error;
    snprintf(path, sizeof path, "%s/rig.pto", words[1]);
    gpu_insist(weft_rig_load(path, &rig, &error), &error);
    film.memory = strcmp(words[4], "pinned") ? device_memory(film.device) : WEFT_MEMORY_HOST;
    const int steps = count > 6 ? (int)strtol(words[6], NULL, 10) : 200;
    measure(&film, words[1], rig, words[3], CLAMP(steps, 1, MOST_STEPS), count > 7 ? words[7] : "");
    weft_rig_destroy(rig);
    return 0;
}
