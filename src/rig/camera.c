/* The defaults and the validation of cameras. */
#include "base/error.h"
#include "base/params.h"
#include "base/util.h"
#include "rig/intrinsics.h"
#include "rig/kinds.h"
#include "rig/pto_keys.h"
#include "rig/rig.h"

void weft_camera_defaults(WeftCamera *camera, size_t size) {
    const WeftCamera defaults = {
        .hfov = 51, .balance = {1, 1}, .vignetting = {1}, .same_lens_as = -1, .same_stack_as = -1};
    params_write(camera, size, &defaults, sizeof defaults);
}

static WeftStatus check_picture(const WeftCamera *camera, WeftError *error) {
    const int width = camera->width, height = camera->height;
    const WeftRect crop = camera->crop;
    if (width < 1 || height < 1)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "its picture cannot be %dx%d", width, height);
    if (width > WEFT_MAX_SIDE || height > WEFT_MAX_SIDE)
        return FAIL(error, WEFT_ERROR_LIMIT, "its picture of %dx%d is past the limit of %d a side",
                    width, height, WEFT_MAX_SIDE);
    if ((crop.left || crop.top || crop.right || crop.bottom) &&
        (crop.left >= crop.right || crop.top >= crop.bottom))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "its crop S%d,%d,%d,%d is empty; the order is left, right, top, bottom",
                    crop.left, crop.right, crop.top, crop.bottom);
    if (camera->input_aspect != 0 && !(fabs(camera->input_aspect * height / width - 1) <= 0.01))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "an input aspect of %g does not fit its picture of %dx%d, whose aspect is %g",
                    camera->input_aspect, width, height, (double)width / height);
    return WEFT_OK;
}

static WeftStatus check_shading(const WeftCamera *camera, WeftError *error) {
    for (int color = 0; color < 3; color++)
        for (int knot = 0; knot <= WEFT_SHADING_STEPS; knot++) {
            const double loss = camera->shading[color][knot];
            if (!(loss >= LEAST_SHADING_LOSS && loss <= MOST_SHADING_LOSS))
                return FAIL(error, WEFT_ERROR_ARGUMENT,
                            "its shading has a loss of %g, and each must be from %g to %g", loss,
                            LEAST_SHADING_LOSS, MOST_SHADING_LOSS);
        }
    return WEFT_OK;
}

static WeftStatus check_position(const WeftCamera *camera, double distance, WeftError *error) {
    const double *position = camera->position, length = sqrt(vector_dot(position, position));
    if (!(length <= FARTHEST_METRES))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "it cannot be at %g, %g, %g metres", position[0],
                    position[1], position[2]);
    if (length > 0 && vector_dot(camera->translation, camera->translation) > 0)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "it has both a position and Hugin's translation; give one of them");
    if (length >= distance)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "it is %.3g m from the rig's origin, so the distance must be more than that, "
                    "not %g",
                    length, distance);
    return WEFT_OK;
}

static WeftStatus check_camera(const WeftCamera *camera, int index, WeftError *error) {
    const LensKind *kind = lens_kind(camera->lens);
    TRY(check_shading(camera, error));
    for (int key = 0; key < CAMERA_NUMBERS; key++) {
        const double value = camera_number(camera, key);
        if (!(value >= camera_keys[key].min && value <= camera_keys[key].max))
            return FAIL(error, WEFT_ERROR_ARGUMENT, "%s is %g, and must be from %g to %g",
                        camera_keys[key].name, value, camera_keys[key].min, camera_keys[key].max);
    }
    if (camera->hfov >= kind->hfov_limit)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "its field of view is %g degrees, and that of lens f%d is under %g",
                    camera->hfov, kind->pto_number, kind->hfov_limit);
    if (camera->shear[0] * camera->shear[1] >= (double)camera->width * camera->height)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "its shear g%g t%g folds the picture flat",
                    camera->shear[0], camera->shear[1]);
    const double *readout = camera->readout;
    if (!(fabs(readout[0]) + fabs(readout[1]) < 1) || (readout[0] && readout[1]))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "a readout takes less than a second along one axis, not %g and %g", readout[0],
                    readout[1]);
    if (!(fabs(camera->time_offset) <= 1e9))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "its time offset cannot be %g seconds",
                    camera->time_offset);
    if (MIN(camera->same_lens_as, camera->same_stack_as) < -1 ||
        MAX(camera->same_lens_as, camera->same_stack_as) >= index)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "it can share a lens or a stack only with an earlier camera");
    return WEFT_OK;
}

static WeftStatus complete_camera(WeftCamera *camera, int index, double distance,
                                  WeftError *error) {
    if (!lens_kind(camera->lens))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no lens %d", camera->lens);
    TRY(check_picture(camera, error));
    TRY(check_position(camera, distance, error));
    if (has_intrinsics(camera)) {
        TRY(intrinsics_check(&camera->intrinsics, error));
        intrinsics_fit_hugin(camera);
    } else {
        camera->intrinsics = (WeftIntrinsics){0};
    }
    return check_camera(camera, index, error);
}

WeftStatus camera_read(WeftCamera *camera, const WeftCamera *theirs, int index, double distance,
                       WeftError *error) {
    weft_camera_defaults(camera, sizeof *camera);
    TRY(params_read(camera, sizeof *camera, theirs, error));
    camera->size = sizeof *camera;
    WeftError cause;
    const WeftStatus status = complete_camera(camera, index, distance, &cause);
    return status == WEFT_OK ? WEFT_OK : FAIL(error, status, "camera %d: %s", index, cause.message);
}
