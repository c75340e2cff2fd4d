#include "calib/known_lens.h"

#include <string.h>

#include "base/error.h"
#include "base/params.h"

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

WeftStatus known_lens_rig(const WeftCamera *lens, WeftRig **rig, WeftError *error) {
    TRY(weft_rig_create(rig, error));
    const WeftStatus status = weft_rig_add_camera(*rig, lens, NULL, error);
    if (status != WEFT_OK) {
        weft_rig_destroy(*rig);
        *rig = NULL;
    }
    return status;
}
