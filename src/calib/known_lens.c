#include "calib/known_lens.h"

#include <string.h>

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

/* A round crop's numbers are pixel centres, and a rectangle's lie between pixels. */
static void scale_crop(WeftCamera *lens, const double scale[2]) {
    const double shift = known_lens_has_round_crop(lens->lens) ? 0.5 : 0;
    WeftRect *crop = &lens->crop;
    int *const sides[2][2] = {{&crop->left, &crop->right}, {&crop->top, &crop->bottom}};
    for (int axis = 0; axis < 2; axis++) {
        for (int side = 0; side < 2; side++) {
            const double scaled = (*sides[axis][side] + shift) * scale[axis] - shift;
            *sides[axis][side] = (int)lround(CLAMP(scaled, -1e9, 1e9));
        }
        *sides[axis][1] = MAX(*sides[axis][1], *sides[axis][0] + 1);
    }
}

static void resize(WeftCamera *lens, int width, int height) {
    if (width == lens->width && height == lens->height)
        return;
    const double scale[2] = {(double)width / lens->width, (double)height / lens->height};
    WeftIntrinsics *intrinsics = &lens->intrinsics;
    for (int axis = 0; axis < 2; axis++) {
        lens->shift[axis] *= scale[axis];
        lens->shear[axis] *= scale[axis];
        intrinsics->focal[axis] *= scale[axis];
        intrinsics->skew[axis] *= scale[axis];
        intrinsics->centre[axis] = (intrinsics->centre[axis] + 0.5) * scale[axis] - 0.5;
    }
    if (known_lens_has_crop(lens))
        scale_crop(lens, scale);
    lens->width = width;
    lens->height = height;
}

WeftStatus known_lens_scale(WeftCamera *lens, const WeftCalibrateInput *input,
                            const WeftImage *frame, WeftError *error) {
    const double shape = (double)lens->width / lens->height;
    const double height = frame->width / shape;
    /* Scalers round each side, often to an even number, so a small mismatch is allowed. */
    if (fabs(frame->height - height) <= 1 + 1 / shape) {
        resize(lens, frame->width, frame->height);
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
    resize(lens, frame->width, (int)CLAMP(round(height), 1, WEFT_MAX_SIDE));
    lens->input_aspect = (double)lens->width / lens->height;
    return WEFT_OK;
}

bool known_lens_lacks_circle(const WeftCamera *lens) {
    const WeftLensModel model = lens->intrinsics.model;
    return !known_lens_has_crop(lens) &&
           (model == WEFT_LENS_MODEL_HUGIN ? lens->lens != WEFT_LENS_RECTILINEAR
                                           : model != WEFT_LENS_MODEL_PINHOLE);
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
