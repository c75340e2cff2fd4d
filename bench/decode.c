/* bench-decode DEVICE FRAMES FORMAT FILE...: reads frames as `weft stitch` does, and drops them.
 *
 * FORMAT is that of --raw, or "-" for videos. It prints what read the frames. command_gpu.py
 * times this program beside the command. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/media.h>
#include <weft/rig.h>

enum { FIRST_FILE = 4 };

static WeftError error;

static void check(WeftStatus status) {
    if (!status)
        return;
    fprintf(stderr, "bench-decode: %s\n", error.message);
    exit(1);
}

int main(int argc, char **argv) {
    const int count = argc - FIRST_FILE;
    if (count < 1 || count > WEFT_MAX_CAMERAS) {
        fputs("usage: bench-decode DEVICE FRAMES FORMAT FILE...\n", stderr);
        return 2;
    }
    weft_media_set_verbose(false);
    WeftReaderParams reading;
    weft_reader_defaults(&reading, sizeof reading);
    reading.peers = count;
    check(weft_device_open(&(WeftDeviceParams){.size = sizeof(WeftDeviceParams), .name = argv[1]},
                           &reading.device, &error));
    if (strcmp(argv[3], "-") != 0)
        check(weft_reader_parse_headerless(argv[3], &reading, &error));
    WeftReader *readers[WEFT_MAX_CAMERAS];
    bool by_nvdec = true;
    for (int index = 0; index < count; index++) {
        check(weft_reader_open(argv[FIRST_FILE + index], &reading, &readers[index], &error));
        by_nvdec &= weft_reader_info(readers[index])->software_format != WEFT_FORMAT_NONE;
    }

    WeftTimelineParams params;
    weft_timeline_defaults(&params, sizeof params);
    params.frame_count = strtol(argv[2], NULL, 10);
    WeftTimeline *timeline;
    check(weft_timeline_create(readers, count, &params, &timeline, &error));
    int64_t steps = -1;
    const WeftImage *frames;
    do {
        check(weft_timeline_read(timeline, &frames, &error));
        steps++;
    } while (frames);
    check(weft_device_finish(reading.device, &error));
    puts(by_nvdec ? "NVDEC" : "the host");

    weft_timeline_destroy(timeline);
    for (int index = 0; index < count; index++)
        weft_reader_close(readers[index]);
    weft_device_close(reading.device);
    return steps != params.frame_count;
}
