/* weft_stitch_pictures: calibration and stitching in one call, built on the public API. */
#include <weft/calibrate.h>
#include <weft/stitch.h>

#include <stdlib.h>

#include "base/error.h"
#include "base/host_device.h"
#include "base/params.h"

/* The overall progress at the end of each stage. Rendering takes the rest. */
#define READING_END 0.1
#define SOLVING_END 0.7
#define PLANNING_END 0.85

/* What one call owns, so that each stage can simply return at its first failure. */
typedef struct Panorama {
    WeftPanoramaParams params;
    double stage_start, stage_end;
    WeftCalibrator *calibrator;
    WeftRig *rig;
    WeftDevice *device;
    WeftStitcher *stitcher;
    WeftImage inputs[WEFT_MAX_CALIBRATION_INPUTS]; /* There is one for each camera. */
    WeftImage output;
} Panorama;

void weft_panorama_defaults(WeftPanoramaParams *params, size_t size) {
    params_write(params, size, &(WeftPanoramaParams){0}, sizeof *params);
}

static void begin_stage(Panorama *panorama, double end) {
    panorama->stage_start = panorama->stage_end;
    panorama->stage_end = end;
}

static bool forward_progress(void *user, double done) {
    const Panorama *panorama = user;
    const double overall = (1 - done) * panorama->stage_start + done * panorama->stage_end;
    return !panorama->params.progress || panorama->params.progress(panorama->params.user, overall);
}

static WeftStatus report_progress(Panorama *panorama, double done, WeftError *error) {
    return forward_progress(panorama, done)
               ? WEFT_OK
               : FAIL(error, WEFT_ERROR_CANCELLED, "stitching was cancelled");
}

static WeftStatus calibrate(Panorama *panorama, const WeftImage *pictures, int count,
                            WeftError *error) {
    WeftCalibrateParams params;
    weft_calibrate_defaults(&params, sizeof params);
    params.lens = panorama->params.lens;
    params.fov = panorama->params.fov;
    params.threads = panorama->params.threads;
    params.progress = forward_progress;
    params.user = panorama;
    TRY(weft_calibrator_create(&params, &panorama->calibrator, error));
    for (int index = 0; index < count; index++)
        TRY(weft_calibrator_add_input(panorama->calibrator, NULL, error));
    begin_stage(panorama, READING_END);
    for (int index = 0; index < count; index++) {
        TRY(report_progress(panorama, (double)index / count, error));
        TRY(weft_calibrator_add_frame(panorama->calibrator, index, &pictures[index], error));
    }
    begin_stage(panorama, SOLVING_END);
    return weft_calibrator_solve(panorama->calibrator, &panorama->rig, error);
}

static WeftStatus read_report(Panorama *panorama, const WeftImage *pictures, WeftError *error) {
    const WeftPanoramaParams *params = &panorama->params;
    const WeftCameraReport *camera;
    for (int index = 0; (camera = weft_calibrator_report(panorama->calibrator, index)); index++) {
        if (!camera->placed && !params->warn)
            return FAIL(error, WEFT_ERROR_DATA,
                        "input %d: it does not join the others; leave it out, or give a callback "
                        "for warnings to accept a panorama without it",
                        camera->input);
        panorama->inputs[index] = pictures[camera->input];
    }
    const char *warning;
    for (int index = 0; (warning = weft_calibrator_warning(panorama->calibrator, index)); index++)
        if (params->warn)
            params->warn(params->user, warning);
    return WEFT_OK;
}

static WeftStatus open_device(Panorama *panorama, WeftError *error) {
    if ((panorama->device = weft_device_retain(panorama->params.device)))
        return WEFT_OK;
    return host_device_open(panorama->params.threads, &panorama->device, error);
}

static WeftStatus stitch(Panorama *panorama, WeftError *error) {
    WeftView view;
    weft_rig_get_view(panorama->rig, &view, sizeof view);
    if (panorama->params.width)
        TRY(weft_view_resize(&view, panorama->params.width, 0, error));
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.view = &view;
    params.still = true;
    params.parallax = WEFT_PARALLAX_FLOW;
    params.progress = forward_progress;
    params.user = panorama;
    TRY(open_device(panorama, error));
    begin_stage(panorama, PLANNING_END);
    TRY(weft_stitcher_create(panorama->device, panorama->rig, panorama->inputs,
                             weft_rig_camera_count(panorama->rig), &params, &panorama->stitcher,
                             error));
    begin_stage(panorama, 1);
    TRY(report_progress(panorama, 0, error));
    panorama->output = *weft_stitcher_output(panorama->stitcher, 0);
    TRY(weft_image_alloc(&panorama->output, error));
    TRY(weft_stitcher_run(panorama->stitcher, panorama->inputs, &panorama->output, error));
    return report_progress(panorama, 1, error);
}

static WeftStatus run(Panorama *panorama, const WeftImage *pictures, int count,
                      const WeftPanoramaParams *params, WeftError *error) {
    TRY(params_read(&panorama->params, sizeof panorama->params, params, error));
    if (panorama->params.width < 0 || panorama->params.width > WEFT_MAX_SIDE)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the width is %d; expected 0 to %d",
                    panorama->params.width, WEFT_MAX_SIDE);
    TRY(calibrate(panorama, pictures, count, error));
    TRY(read_report(panorama, pictures, error));
    /* The calibrator's copies of the pictures are freed before the panorama is allocated. */
    weft_calibrator_destroy(panorama->calibrator);
    panorama->calibrator = NULL;
    return stitch(panorama, error);
}

WeftStatus weft_stitch_pictures(const WeftImage *pictures, int count,
                                const WeftPanoramaParams *params, WeftImage *result,
                                WeftError *error) {
    for (int index = 0; pictures && index < count; index++)
        if (result == &pictures[index])
            return FAIL(error, WEFT_ERROR_ARGUMENT, "the panorama would overwrite input %d", index);
    if (result)
        *result = (WeftImage){0};
    if (!pictures || count < 1 || !result)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "stitching needs at least one picture, and a place for the panorama");
    Panorama *panorama = calloc(1, sizeof *panorama);
    if (!panorama)
        return FAIL_MEMORY(error);
    const WeftStatus status = run(panorama, pictures, count, params, error);
    weft_stitcher_destroy(panorama->stitcher);
    weft_device_close(panorama->device);
    weft_rig_destroy(panorama->rig);
    weft_calibrator_destroy(panorama->calibrator);
    if (status)
        weft_image_free(&panorama->output);
    else
        *result = panorama->output;
    free(panorama);
    return status;
}
