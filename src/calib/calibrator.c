/* The public calibrator of weft/calibrate.h, which collects the inputs and their frames. */
#include <malloc.h>
#include <stdio.h>

#include "base/calibration_limits.h"
#include "base/host_device.h"
#include "base/image.h"
#include "base/params.h"
#include "calib/budget.h"
#include "calib/flat/dim_frame.h"
#include "calib/kind.h"
#include "calib/stages.h"
#include "calib/stored.h"

/* At most the first of these is kept of one frame of every input together. However many inputs
 * there are, a frame may keep the second, which SIFT and tracking need. */
#define SET_PIXELS 48e6
#define NEEDED_PIXELS 0.8e6

enum { MOST_EXPOSURE_VALUE = 100 };

struct WeftCalibrator {
    WeftCalibrateParams params;
    WeftRig *stored; /* The parameters point to this copy. */
    WeftDevice *device;
    Input *inputs;
    int input_count;
    Report report;
};

void weft_calibrate_defaults(WeftCalibrateParams *params, size_t size) {
    params_write(params, size, &(WeftCalibrateParams){.roll = NAN}, sizeof *params);
}

void weft_calibrate_input_defaults(WeftCalibrateInput *input, size_t size) {
    params_write(input, size, &(WeftCalibrateInput){.exposure_value = NAN}, sizeof *input);
}

static WeftStatus check_params(const WeftCalibrateParams *params, WeftError *error) {
    if ((unsigned)params->lens > WEFT_LENS_HINT_DUAL_FISHEYE && params->lens != WEFT_LENS_HINT_FLAT)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no lens hint %d", (int)params->lens);
    if (!(params->fov >= 0 && params->fov <= 360))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a field of view is 0 to 360 degrees");
    if (params->lens == WEFT_LENS_HINT_RECTILINEAR && params->fov >= 179)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a rectilinear lens sees less than 179 degrees");
    if (params->lens == WEFT_LENS_HINT_DUAL_FISHEYE && params->fov && params->fov < 180)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "each lens of a dual fisheye sees at least 180 degrees");
    if (isinf(params->roll))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a roll cannot be infinite");
    return params->stored ? stored_check(params->stored, error) : WEFT_OK;
}

WeftStatus weft_calibrator_create(const WeftCalibrateParams *params, WeftCalibrator **calibrator,
                                  WeftError *error) {
    if (!calibrator)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is nowhere to put the calibrator");
    *calibrator = NULL;
    WeftCalibrateParams ours;
    weft_calibrate_defaults(&ours, sizeof ours);
    TRY(params_read(&ours, sizeof ours, params, error));
    TRY(check_params(&ours, error));
    WeftCalibrator *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY(error);
    made->params = ours;
    WeftStatus status = host_device_open(ours.threads, &made->device, error);
    if (status == WEFT_OK && ours.stored)
        status = weft_rig_copy(ours.stored, &made->stored, error);
    made->params.stored = made->stored;
    if (status == WEFT_OK)
        *calibrator = made;
    else
        weft_calibrator_destroy(made);
    return status;
}

void weft_calibrator_destroy(WeftCalibrator *calibrator) {
    if (!calibrator)
        return;
    for (int i = 0; i < calibrator->input_count; i++)
        input_free(&calibrator->inputs[i]);
    free(calibrator->inputs);
    report_clear(&calibrator->report);
    weft_rig_destroy(calibrator->stored);
    weft_device_close(calibrator->device);
    /* The grey copies of many inputs lie in the heap, which would stay as large through the stitch.
     */
    const bool has_many = calibrator->input_count > 1;
    free(calibrator);
    if (has_many)
        malloc_trim(0);
}

WeftStatus weft_calibrator_add_input(WeftCalibrator *calibrator, const WeftCalibrateInput *input,
                                     WeftError *error) {
    if (!calibrator)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no calibrator");
    WeftCalibrateInput ours, *info = &ours;
    weft_calibrate_input_defaults(info, sizeof *info);
    TRY(params_read(info, sizeof *info, input, error));
    char number[32];
    snprintf(number, sizeof number, "input %d", calibrator->input_count);
    const char *name = info->name = info->name ? info->name : number;
    if (calibrator->input_count == MAX_PICTURES)
        return FAIL(error, WEFT_ERROR_LIMIT, "%s: too many inputs; calibration takes up to %d",
                    name, MAX_PICTURES);
    if (info->orientation < 0 || info->orientation > 8)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: an orientation is 1 to 8", name);
    if (!(info->aspect >= 0 && isfinite(info->aspect)))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: its aspect cannot be %g", name, info->aspect);
    if ((info->width || info->height) &&
        (MIN(info->width, info->height) < 1 || MAX(info->width, info->height) > WEFT_MAX_SIDE))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: its size cannot be %dx%d", name, info->width,
                    info->height);
    if (!isfinite(info->time_offset))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: its time offset is not a number", name);
    if (calibrator->input_count && !info->lens != !calibrator->inputs[0].info.lens)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "%s: it has %s known lens, unlike %s; give every input a lens, or none", name,
                    info->lens ? "a" : "no", calibrator->inputs[0].info.name);
    if (!(fabs(info->exposure_value) <= MOST_EXPOSURE_VALUE))
        info->exposure_value = NAN;
    Input *inputs = realloc(calibrator->inputs, (calibrator->input_count + 1) * sizeof *inputs);
    if (!inputs)
        return FAIL_MEMORY(error);
    calibrator->inputs = inputs;
    TRY(input_create(&inputs[calibrator->input_count], info, calibrator->device, error));
    if (calibrator->input_count)
        input_share_mask(&inputs[calibrator->input_count], &inputs[calibrator->input_count - 1]);
    calibrator->input_count++;
    return WEFT_OK;
}

/* Each side of the copy may have been rounded either way. */
static bool is_smaller_copy(const WeftImage *frame, int width, int height) {
    const double skew = fabs((double)frame->width * height - (double)frame->height * width);
    return frame->width <= width && frame->height <= height && skew < width + height;
}

WeftStatus weft_calibrator_add_frame(WeftCalibrator *calibrator, int input, const WeftImage *frame,
                                     WeftError *error) {
    if (!calibrator || input < 0 || input >= calibrator->input_count)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no input %d", input);
    Input *to = &calibrator->inputs[input];
    const char *name = to->info.name;
    char role[sizeof error->message / 2];
    snprintf(role, sizeof role, "the frame of %s", name);
    TRY(image_check(frame, role, error));
    if (frame->memory != WEFT_MEMORY_HOST)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s is not in host memory", role);
    if (MIN(frame->width, frame->height) < CALIBRATION_SMALLEST_SIDE)
        return FAIL(error, WEFT_ERROR_DATA, "%s: it is %dx%d; calibration needs at least %dx%d",
                    name, frame->width, frame->height, CALIBRATION_SMALLEST_SIDE,
                    CALIBRATION_SMALLEST_SIDE);
    if (to->frame_count == MAX_MOMENTS)
        return FAIL(error, WEFT_ERROR_LIMIT, "%s: too many frames; calibration takes up to %d",
                    name, MAX_MOMENTS);
    if (to->frame_count && (frame->width != to->frame_width || frame->height != to->frame_height ||
                            frame->format != to->format))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: its frames differ in size or format", name);
    if (to->info.width && !is_smaller_copy(frame, to->info.width, to->info.height))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "%s: a frame of %dx%d is no smaller copy of its %dx%d", name, frame->width,
                    frame->height, to->info.width, to->info.height);
    if (!to->frame_count)
        to->max_pixels =
            CLAMP(SET_PIXELS / calibrator->input_count, NEEDED_PIXELS, CALIBRATION_FRAME_PIXELS);
    if (calibrator->params.lens == WEFT_LENS_HINT_FLAT)
        TRY(dim_frame_add(to, frame, calibrator->device, error));
    else
        TRY(input_add_frame(to, frame, calibrator->device, error));
    return budget_check(&calibrator->params, calibrator->inputs, calibrator->input_count, to,
                        error);
}

WeftStatus weft_calibrator_input_kind(WeftCalibrator *calibrator, int input, WeftPictureKind *kind,
                                      WeftError *error) {
    if (!calibrator || !kind || input < 0 || input >= calibrator->input_count)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no input %d, or no place for its kind",
                    input);
    Input *judged = &calibrator->inputs[input];
    if (!judged->frame_count)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: it has no frame", judged->info.name);
    TRY(kind_judge(judged, error));
    const bool may_be_dual = calibrator->params.lens == WEFT_LENS_HINT_DUAL_FISHEYE &&
                             judged->kind == WEFT_PICTURE_ORDINARY && !judged->is_one_piece;
    *kind = may_be_dual ? WEFT_PICTURE_UNKNOWN : judged->kind;
    return WEFT_OK;
}

WeftStatus weft_calibrator_solve(WeftCalibrator *calibrator, WeftRig **rig, WeftError *error) {
    if (rig)
        *rig = NULL;
    if (!calibrator || !rig || !calibrator->input_count)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "solving needs inputs, and a place for the rig");
    for (int i = 0; i < calibrator->input_count; i++)
        if (!calibrator->inputs[i].frame_count)
            return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: it has no frame",
                        calibrator->inputs[i].info.name);
    report_clear(&calibrator->report);
    return stages_run(&calibrator->params, calibrator->inputs, calibrator->input_count,
                      &calibrator->report, rig, error);
}

const WeftCameraReport *weft_calibrator_report(const WeftCalibrator *calibrator, int camera) {
    const bool exists = calibrator && camera >= 0 && camera < calibrator->report.camera_count;
    return exists ? &calibrator->report.cameras[camera] : NULL;
}

const char *weft_calibrator_warning(const WeftCalibrator *calibrator, int index) {
    const bool exists = calibrator && index >= 0 && index < calibrator->report.warning_count;
    return exists ? calibrator->report.warnings[index] : NULL;
}
