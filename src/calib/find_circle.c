/* weft_camera_find_circle, which crops a known lens to the image circle that a frame shows. */
#include <math.h>
#include <weft/calibrate.h>

#include "base/calibration_limits.h"
#include "base/camera_size.h"
#include "base/error.h"
#include "base/host_device.h"
#include "base/image.h"
#include "base/lens_models.h"
#include "base/params.h"
#include "calib/circle.h"
#include "calib/known_lens.h"

#define SEARCHED_PIXELS 0.4e6

/* One of Hugin's lenses has a round crop only if its projection allows that. */
static bool choose_round_lens(const WeftCamera *camera, WeftLens *lens) {
    const bool is_modelled = camera->intrinsics.model != WEFT_LENS_MODEL_HUGIN;
    *lens = is_modelled || camera->lens == WEFT_LENS_FISHEYE ? WEFT_LENS_CIRCULAR_FISHEYE
                                                             : camera->lens;
    return lens_kind(*lens)->crops_to_circle;
}

/* Finds where the lens's axis lies, and the width over the height of a circle about it. */
static bool measure_axis(const WeftRig *rig, double centre[2], double *aspect) {
    const double small = 1e-3;
    double right[2], below[2];
    if (!weft_rig_from_direction(rig, 0, (const double[]){0, 0, 1}, centre, centre + 1) ||
        !weft_rig_from_direction(rig, 0, (const double[]){small, 0, 1}, right, right + 1) ||
        !weft_rig_from_direction(rig, 0, (const double[]){0, small, 1}, below, below + 1))
        return false;
    *aspect = fabs((right[0] - centre[0]) / (below[1] - centre[1]));
    return true;
}

/* `scale` is the camera's pixels to one of the grey copy's. */
static bool find_crop(const WeftRig *rig, const Gray *gray, const double scale[2], WeftRect *crop) {
    double centre[2], aspect;
    if (!measure_axis(rig, centre, &aspect))
        return false;
    for (int axis = 0; axis < 2; axis++)
        centre[axis] = (centre[axis] + 0.5) / scale[axis] - 0.5;
    Ellipse rim;
    if (!circle_find_about(gray, centre, aspect * scale[1] / scale[0], &rim))
        return false;
    int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        const double middle = (rim.centre[axis] + 0.5) * scale[axis] - 0.5;
        const double radius = CLEAR_FRACTION * rim.radius[axis] * scale[axis];
        low[axis] = (int)ceil(middle - radius);
        high[axis] = (int)floor(middle + radius);
    }
    *crop = (WeftRect){low[0], low[1], high[0], high[1]};
    return low[0] < high[0] && low[1] < high[1];
}

static WeftStatus crop_to_rim(WeftCamera *camera, const WeftCamera *lens, const WeftRig *rig,
                              const WeftImage *frame, WeftError *error) {
    WeftLens round;
    if (!choose_round_lens(lens, &round) ||
        MIN(frame->width, frame->height) < CALIBRATION_SMALLEST_SIDE)
        return WEFT_OK;
    WeftDevice *device;
    TRY(host_device_open(1, &device, error));
    Pyramid pyramid;
    const WeftStatus status = pyramid_create(&pyramid, device, frame, SEARCHED_PIXELS, error);
    weft_device_close(device);
    TRY(status);
    const double scale[2] = {pyramid.factor * lens->width / frame->width,
                             pyramid.factor * lens->height / frame->height};
    WeftRect crop;
    if (find_crop(rig, pyramid.levels, scale, &crop)) {
        camera->lens = round;
        camera->crop = crop;
    }
    pyramid_free(&pyramid);
    return WEFT_OK;
}

WeftStatus weft_camera_find_circle(WeftCamera *camera, const WeftImage *frame, WeftError *error) {
    if (!camera)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no camera");
    TRY(image_check(frame, "the frame", error));
    if (frame->memory != WEFT_MEMORY_HOST)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the frame is not in host memory");
    WeftCamera lens;
    TRY(known_lens_read(camera, &lens, error));
    WeftRig *rig;
    TRY(known_lens_rig(&lens, NULL, &rig, error));
    const WeftStatus status = crop_to_rim(camera, &lens, rig, frame, error);
    weft_rig_destroy(rig);
    return status;
}
