/* A fisheye's mask may give its image circle, or only hide a part of what lies within it. */
#ifndef WEFT_BASE_MASK_CORNERS_H
#define WEFT_BASE_MASK_CORNERS_H

#include <weft/rig.h>

#include "base/error.h"

/* Finds whether a camera has a mask that hides all four corners, and so is taken for its circle. */
static inline WeftStatus mask_gives_circle(const WeftRig *rig, int index, bool *gives,
                                           WeftError *error) {
    if (!(*gives = weft_rig_has_mask(rig, index)))
        return WEFT_OK;
    WeftRig *copy;
    TRY(weft_rig_copy(rig, &copy, error));
    /* The camera's own lens may end before the corners. */
    WeftCamera plain;
    weft_camera_defaults(&plain, sizeof plain);
    plain.width = plain.height = 100;
    const WeftStatus status = weft_rig_set_camera(copy, index, &plain, error);
    for (int corner = 0; corner < 4 && !status; corner++) {
        double ray[3];
        *gives &=
            weft_rig_to_direction(copy, index, corner & 1 ? 99 : 0, corner & 2 ? 99 : 0, ray) &&
            !weft_rig_camera_sees(copy, index, ray);
    }
    weft_rig_destroy(copy);
    return status;
}

#endif
