/* A camera's numbers for pictures of another size. */
#ifndef WEFT_BASE_CAMERA_SIZE_H
#define WEFT_BASE_CAMERA_SIZE_H

#include <math.h>
#include <stdlib.h>
#include <weft/rig.h>

/* A crop keeps this fraction of a fisheye's circle, since the rim is found halfway down its fade.
 */
#define CLEAR_FRACTION 0.985

/* Scalers round each side, often to an even number, so a small mismatch is allowed. */
static inline bool shapes_agree(int width, int height, int other_width, int other_height) {
    const int64_t mismatch = (int64_t)width * other_height - (int64_t)height * other_width;
    return llabs(mismatch) <= (int64_t)other_width + other_height;
}

/* Scales the camera's lens and crop. */
static inline void lens_scale(WeftCamera *camera, int width, int height) {
    if (width == camera->width && height == camera->height)
        return;
    const double scale[2] = {(double)width / camera->width, (double)height / camera->height};
    WeftIntrinsics *lens = &camera->intrinsics;
    for (int axis = 0; axis < 2; axis++) {
        lens->focal[axis] *= scale[axis];
        lens->skew[axis] *= scale[axis];
        lens->centre[axis] = (lens->centre[axis] + 0.5) * scale[axis] - 0.5;
        camera->shift[axis] *= scale[axis];
        camera->shear[axis] *= scale[axis];
    }
    const WeftRect crop = camera->crop;
    camera->crop =
        (WeftRect){(int)lround(crop.left * scale[0]), (int)lround(crop.top * scale[1]),
                   (int)lround(crop.right * scale[0]), (int)lround(crop.bottom * scale[1])};
    camera->width = width;
    camera->height = height;
}

#endif
