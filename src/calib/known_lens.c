#include "calib/known_lens.h"

#include <string.h>

#include "base/camera_size.h"
#include "base/error.h"
#include "base/optics.h"
#include "base/params.h"
#include "base/util.h"

WeftStatus known_lens_read(const WeftCamera *theirs, WeftCamera *lens, WeftError *error) {
    WeftCamera given;
    weft_camera_defaults(&given, sizeof given);
    *lens = given;
    TRY(params_read(&given, sizeof given, theirs, error));
    lens->width = given.width;
    lens->height = given.height;
    lens->input_aspect = given.input_aspect;
    lens->lens = given.lens;
    lens->crop = given.crop;
    lens->intrinsics = given.intrinsics;
    if (given.intrinsics.model != WEFT_LENS_MODEL_HUGIN)
        return WEFT_OK;
    lens->hfov = given.hfov;
    memcpy(lens->distortion, given.distortion, sizeof given.distortion);
    memcpy(lens->shift, given.shift, sizeof given.shift);
    memcpy(lens->shear, given.shear, sizeof given.shear);
    return WEFT_OK;
}

WeftStatus known_lens_rig(const WeftCamera *lens, const WeftImage *mask, WeftRig **rig,
                          WeftError *error) {
    TRY(weft_rig_create(rig, error));
    WeftStatus status = weft_rig_add_camera(*rig, lens, NULL, error);
    if (status == WEFT_OK && mask)
        status = weft_rig_set_mask(*rig, 0, mask, error);
    if (status != WEFT_OK) {
        weft_rig_destroy(*rig);
        *rig = NULL;
    }
    return status;
}

WeftStatus known_lens_scale(WeftCamera *lens, const WeftCalibrateInput *input,
                            const WeftImage *frame, WeftError *error) {
    const double shape = (double)lens->width / lens->height;
    if (shapes_agree(frame->width, frame->height, lens->width, lens->height)) {
        lens_scale(lens, frame->width, frame->height);
        lens->input_aspect = 0;
        return WEFT_OK;
    }
    const double aspect = input->aspect > 0 ? input->aspect : lens->input_aspect;
    if (!(fabs(aspect / shape - 1) <= 0.01))
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: its lens is calibrated for pictures of %dx%d, and its frames of %dx%d "
                    "have another shape; give the lens of this sensor mode or, if the frames are "
                    "squeezed, the input aspect %d:%d",
                    input->name, lens->width, lens->height, frame->width, frame->height,
                    lens->width, lens->height);
    lens_scale(lens, frame->width, (int)CLAMP(round(frame->width / shape), 1, WEFT_MAX_SIDE));
    lens->input_aspect = (double)lens->width / lens->height;
    return WEFT_OK;
}

bool known_lens_lacks_circle(const WeftCamera *lens) {
    const WeftLensModel model = lens->intrinsics.model;
    return !known_lens_has_crop(lens) &&
           (model == WEFT_LENS_MODEL_HUGIN ? lens->lens != WEFT_LENS_RECTILINEAR
                                           : lens_model_is_fisheye(model));
}

static bool are_equal(const double *a, const double *b, int count) {
    while (count && a[count - 1] == b[count - 1])
        count--;
    return !count;
}

bool known_lenses_are_equal(const WeftCamera *a, const WeftCamera *b) {
    if (!a || !b)
        return a == b;
    Optics first, second;
    optics_of_camera(&first, a);
    optics_of_camera(&second, b);
    return a->width == b->width && a->height == b->height && first.model == second.model &&
           first.projection == second.projection && first.max_radius == second.max_radius &&
           are_equal(first.terms, second.terms, WEFT_MAX_LENS_TERMS) &&
           are_equal(first.to_frame[0], second.to_frame[0], 3) &&
           are_equal(first.to_frame[1], second.to_frame[1], 3);
}
