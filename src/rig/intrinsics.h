/* Cameras whose lens is one of the models of weft/lens.h. */
#ifndef WEFT_RIG_INTRINSICS_H
#define WEFT_RIG_INTRINSICS_H

#include <weft/rig.h>

static inline bool has_intrinsics(const WeftCamera *camera) {
    return camera->intrinsics.model != WEFT_LENS_MODEL_HUGIN;
}

WeftStatus intrinsics_check(const WeftIntrinsics *intrinsics, WeftError *error);

/* Sets Hugin's fields of a camera with valid intrinsics to the lens that comes nearest to them. */
void intrinsics_fit_hugin(WeftCamera *camera);

#endif
