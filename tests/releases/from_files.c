/* from_files OUTPUT FIRST SECOND: calibrates two videos and stitches them.
 *
 * The first release's examples use only the core library. This program uses the other two, and
 * keeps to that release's API so that it compiles with the headers of every release. */
#include <stdio.h>
#include <stdlib.h>
#include <weft/calibrate.h>
#include <weft/media.h>
#include <weft/weft.h>

enum { INPUTS = 2 };

static WeftError error;

static void check(WeftStatus status) {
    if (status != WEFT_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static WeftRig *calibrate(const WeftImage *frames) {
    WeftCalibrateParams params;
    WeftCalibrateInput input;
    WeftCalibrator *calibrator;
    WeftRig *rig;
    weft_calibrate_defaults(&params, sizeof params);
    weft_calibrate_input_defaults(&input, sizeof input);
    check(weft_calibrator_create(&params, &calibrator, &error));
    for (int index = 0; index < INPUTS; index++) {
        check(weft_calibrator_add_input(calibrator, &input, &error));
        check(weft_calibrator_add_frame(calibrator, index, &frames[index], &error));
    }
    check(weft_calibrator_solve(calibrator, &rig, &error));
    printf("fov %.0f\n", weft_calibrator_report(calibrator, 1)->fov);
    weft_calibrator_destroy(calibrator);
    return rig;
}

int main(int count, char **words) {
    if (count != 2 + INPUTS)
        return 2;
    WeftReaderParams reading;
    WeftTimelineParams timing;
    WeftReader *readers[INPUTS];
    WeftTimeline *timeline;
    const WeftImage *frames;
    weft_reader_defaults(&reading, sizeof reading);
    weft_timeline_defaults(&timing, sizeof timing);
    for (int index = 0; index < INPUTS; index++)
        check(weft_reader_open(words[2 + index], &reading, &readers[index], &error));
    check(weft_timeline_create(readers, INPUTS, &timing, &timeline, &error));
    check(weft_timeline_read(timeline, &frames, &error));

    WeftRig *rig = calibrate(frames);
    WeftDevice *device;
    WeftStitcher *stitcher;
    check(weft_device_open(NULL, &device, &error));
    check(weft_stitcher_create(device, rig, frames, INPUTS, NULL, &stitcher, &error));

    WeftWriterParams writing;
    WeftWriter *writer;
    weft_writer_defaults(&writing, sizeof writing);
    writing.rate = weft_timeline_info(timeline)->rate;
    writing.device = device;
    check(weft_writer_open(words[1], weft_stitcher_output(stitcher, 0), &writing, &writer, &error));
    while (frames) {
        WeftImage panorama;
        check(weft_writer_lend(writer, &panorama, &error));
        check(weft_stitcher_run(stitcher, frames, &panorama, &error));
        check(weft_writer_write(writer, &panorama, &error));
        check(weft_timeline_read(timeline, &frames, &error));
    }
    check(weft_writer_finish(writer, &error));

    weft_writer_close(writer);
    weft_stitcher_destroy(stitcher);
    weft_device_close(device);
    weft_rig_destroy(rig);
    weft_timeline_destroy(timeline);
    for (int index = 0; index < INPUTS; index++)
        weft_reader_close(readers[index]);
    return 0;
}
