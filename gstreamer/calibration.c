#include "calibration.h"

#include "bus.h"
#include "rig.h"

#include <weft/calibrate.h>

/* A camera may start with black frames, or with a scene that does not match. Later frames are tried
 * for this long, at these intervals. */
#define TRYING_TIME (5 * GST_SECOND)
#define RETRY_INTERVAL GST_SECOND

enum { SMALLEST_FRAME = 16 };

static WeftCalibrateParams params_of(const Setup *setup) {
    WeftCalibrateParams params;
    weft_calibrate_defaults(&params, sizeof params);
    params.lens = setup->lens;
    params.fov = setup->fov;
    params.threads = setup->threads;
    return params;
}

WeftStatus calibration_check(const Setup *setup, WeftError *error) {
    const WeftCalibrateParams params = params_of(setup);
    WeftCalibrator *calibrator;
    TRY(weft_calibrator_create(&params, &calibrator, error));
    weft_calibrator_destroy(calibrator);
    return WEFT_OK;
}

/* Without a hint, a picture is of no known kind only if it is blank. */
static WeftStatus check_blank(const Setup *setup, const WeftImage *frame, bool *is_blank,
                              WeftError *error) {
    *is_blank = false;
    if (MIN(frame->width, frame->height) < SMALLEST_FRAME)
        return WEFT_OK;
    const WeftCalibrateParams params = params_of(&(Setup){.threads = setup->threads});
    WeftCalibrator *calibrator;
    WeftPictureKind kind = WEFT_PICTURE_ORDINARY;
    TRY(weft_calibrator_create(&params, &calibrator, error));
    WeftStatus status = weft_calibrator_add_input(calibrator, NULL, error);
    if (!status)
        status = weft_calibrator_add_frame(calibrator, 0, frame, error);
    if (!status)
        status = weft_calibrator_input_kind(calibrator, 0, &kind, error);
    weft_calibrator_destroy(calibrator);
    *is_blank = kind == WEFT_PICTURE_UNKNOWN;
    return status;
}

static WeftStatus solve_with(WeftCalibrator *calibrator, const Inputs *inputs, WeftRig **rig,
                             WeftError *error) {
    for (int index = 0; index < inputs->count; index++) {
        WeftCalibrateInput input;
        weft_calibrate_input_defaults(&input, sizeof input);
        input.name = inputs->all[index].name;
        input.aspect = rig_input_aspect(&inputs->all[index].info);
        TRY(weft_calibrator_add_input(calibrator, &input, error));
    }
    for (int index = 0; index < inputs->count; index++)
        TRY(weft_calibrator_add_frame(calibrator, index, &inputs->all[index].image, error));
    TRY(weft_calibrator_solve(calibrator, rig, error));
    const char *warning;
    for (int index = 0; (warning = weft_calibrator_warning(calibrator, index)); index++)
        bus_warn(inputs->element, "%s", warning);
    /* The command does the same for a rig that it finds. */
    return weft_rig_set_parallax(*rig, WEFT_PARALLAX_FLOW, error);
}

static WeftStatus solve(const Setup *setup, const Inputs *inputs, WeftRig **rig, WeftError *error) {
    WeftCalibrateParams params = params_of(setup);
    params.progress = bus_is_streaming;
    params.user = inputs->element;
    WeftCalibrator *calibrator;
    TRY(weft_calibrator_create(&params, &calibrator, error));
    const WeftStatus status = solve_with(calibrator, inputs, rig, error);
    weft_calibrator_destroy(calibrator);
    return status;
}

/* Notes why the rig has to wait. The bus hears of each cause once. */
static WeftStatus postpone(Calibration *calibration, GstElement *element, const WeftError *cause) {
    if (!g_str_equal(cause->message, calibration->cause.message))
        bus_warn(element, "no panorama yet, as the rig has to be found from later frames: %s",
                 cause->message);
    calibration->cause = *cause;
    return WEFT_OK;
}

WeftStatus calibration_try(Calibration *calibration, const Setup *setup, const Inputs *inputs,
                           GstClockTime now, WeftRig **rig, WeftError *error) {
    WeftError cause;
    const Input *end = inputs->all + inputs->count;
    for (const Input *input = inputs->all; input < end; input++) {
        if (input->frame)
            continue;
        set_failure(&cause, WEFT_ERROR_DATA,
                    "%s: it has sent no frame; calibration needs one from every camera",
                    input->name);
        if (input->state != PAD_OPEN)
            return FAIL(error, cause.status, "%s", cause.message);
        /* Cameras seldom start in the very same frame, so that is no news yet. */
        return input->is_lost ? postpone(calibration, inputs->element, &cause) : WEFT_OK;
    }
    if (now < calibration->next_try)
        return WEFT_OK;
    if (!calibration->last_try)
        calibration->last_try = now + TRYING_TIME;
    const bool is_last = now >= calibration->last_try;
    for (const Input *input = inputs->all; input < end && !is_last; input++) {
        bool is_blank;
        TRY(check_blank(setup, &input->image, &is_blank, error));
        if (is_blank) {
            set_failure(&cause, WEFT_ERROR_DATA,
                        "%s: its frames are blank; point the camera at a scene with detail",
                        input->name);
            return postpone(calibration, inputs->element, &cause);
        }
    }
    const WeftStatus status = solve(setup, inputs, rig, error);
    if (status != WEFT_ERROR_DATA || is_last)
        return status;
    calibration->next_try = MIN(now + RETRY_INTERVAL, calibration->last_try);
    return postpone(calibration, inputs->element, error);
}

WeftStatus calibration_publish(const Setup *setup, GstElement *element, const WeftRig *rig,
                               GstClockTime now, WeftError *error) {
    if (setup->save_rig)
        TRY(weft_rig_save(rig, setup->save_rig, error));
    char *project;
    TRY(weft_rig_format(rig, NULL, &project, error));
    bus_tell(element, gst_structure_new("weft-calibrated", "running-time", G_TYPE_UINT64, now,
                                        "project", G_TYPE_STRING, project, NULL));
    weft_free(project);
    return WEFT_OK;
}

WeftStatus calibration_find_circle(const Setup *setup, WeftCamera *camera, const WeftImage *frame,
                                   bool *is_settled, WeftError *error) {
    bool is_blank;
    TRY(check_blank(setup, frame, &is_blank, error));
    *is_settled = !is_blank;
    if (is_blank)
        return WEFT_OK;
    return weft_camera_find_circle(camera, frame, error);
}
