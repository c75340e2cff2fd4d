/* Reads frames as `weft stitch` does, and drops them. command_gpu.py runs this beside the command.
 *
 *     bench-decode DEVICE WARM_UP FRAMES FORMAT FILE...
 *
 * FORMAT is that of --raw, or "-" for videos. Prints the milliseconds a frame after the first
 * WARM_UP frames, and whether NVDEC or software decoded them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <weft/media.h>
#include <weft/rig.h>

enum { FIRST_FILE = 5 };

static WeftError error;

static void check(WeftStatus status) {
    if (!status)
        return;
    fprintf(stderr, "bench-decode: %s\n", error.message);
    exit(1);
}

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

int main(int argc, char **argv) {
    const int count = argc - FIRST_FILE;
    if (count < 1 || count > WEFT_MAX_CAMERAS) {
        fputs("usage: bench-decode DEVICE WARM_UP FRAMES FORMAT FILE...\n", stderr);
        return 2;
    }
    weft_media_set_verbose(false);
    WeftReaderParams reading;
    weft_reader_defaults(&reading, sizeof reading);
    reading.peers = count;
    check(weft_device_open(&(WeftDeviceParams){.size = sizeof(WeftDeviceParams), .name = argv[1]},
                           &reading.device, &error));
    if (strcmp(argv[4], "-") != 0)
        check(weft_reader_parse_headerless(argv[4], &reading, &error));
    WeftReader *readers[WEFT_MAX_CAMERAS];
    bool by_nvdec = true;
    for (int index = 0; index < count; index++) {
        check(weft_reader_open(argv[FIRST_FILE + index], &reading, &readers[index], &error));
        by_nvdec &= weft_reader_info(readers[index])->software_format != WEFT_FORMAT_NONE;
    }

    WeftTimelineParams params;
    weft_timeline_defaults(&params, sizeof params);
    params.frame_count = strtol(argv[3], NULL, 10);
    WeftTimeline *timeline;
    check(weft_timeline_create(readers, count, &params, &timeline, &error));
    const int64_t warm_up = strtol(argv[2], NULL, 10);
    double start = 0;
    for (int64_t step = 0; step < params.frame_count; step++) {
        const WeftImage *frames;
        start = step == warm_up ? now_ms() : start;
        check(weft_timeline_read(timeline, &frames, &error));
        if (!frames) {
            fputs("bench-decode: the inputs have too few frames\n", stderr);
            return 1;
        }
    }
    check(weft_device_finish(reading.device, &error));
    printf("%.4f %s\n", (now_ms() - start) / (double)(params.frame_count - warm_up),
           by_nvdec ? "NVDEC" : "software");

    weft_timeline_destroy(timeline);
    for (int index = 0; index < count; index++)
        weft_reader_close(readers[index]);
    weft_device_close(reading.device);
    return 0;
}
