/* This stands in for calibration.c in a build without libweft-calib. */
#include "calibration.h"

#include "bus.h"

WeftStatus calibration_check(const Setup *setup, WeftError *error) {
    (void)setup;
    return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                "this build of weft cannot calibrate; set the rig property to a project");
}

WeftStatus calibration_try(Calibration *calibration, const Setup *setup, const Inputs *inputs,
                           GstClockTime now, WeftRig **rig, WeftError *error) {
    (void)calibration, (void)inputs, (void)now, (void)rig;
    return calibration_check(setup, error);
}

WeftStatus calibration_publish(const Setup *setup, GstElement *element, const WeftRig *rig,
                               GstClockTime now, WeftError *error) {
    (void)element, (void)rig, (void)now;
    return calibration_check(setup, error);
}

WeftStatus calibration_find_circle(const Setup *setup, WeftCamera *camera, const WeftImage *frame,
                                   bool *is_settled, WeftError *error) {
    (void)setup, (void)camera, (void)frame, (void)error;
    *is_settled = true;
    return WEFT_OK;
}
