#include "stitch/faces.h"

#include "base/image.h"
#include "base/util.h"
#include "stitch/lens.h"

void faces_restrict(WeftStitchParams *params) {
    params->stacks = WEFT_STACKS_NONE;
    /* Seams that were searched face by face would not meet at the cube's edges. */
    params->seam = WEFT_SEAM_CENTRE;
    if (params->exposure == WEFT_EXPOSURE_AUTO)
        params->exposure = WEFT_EXPOSURE_NONE;
    if (params->blend == WEFT_BLEND_MULTIBAND)
        params->blend = WEFT_BLEND_FEATHER;
}

/* Narrows a side of the frame to the whole groups of `unit` pixels that lie between `low` and
 * `high`, and returns the first pixel. If there are none, the side stays. */
static int narrow_side(double low, double high, int unit, int *size) {
    const int start = ROUND_UP((int)CLAMP(ceil(low + 0.5), 0, *size), unit);
    const int last = (int)CLAMP(floor(high + 0.5), 0, *size);
    const int end = last == *size ? last : last / unit * unit;
    if (end <= start)
        return 0;
    *size = end - start;
    return start;
}

static void cut_out(CameraMap *map, Lens *lens, const SourceLayout *layout) {
    CameraCrop *crop = &map->crop;
    i32 *corner = lens->corner;
    corner[0] = narrow_side(crop->left, crop->right, 1 << layout->shift_x, &map->width);
    corner[1] = narrow_side(crop->top, crop->bottom, 1 << layout->shift_y, &map->height);
    crop->left -= corner[0];
    crop->right -= corner[0];
    crop->top -= corner[1];
    crop->bottom -= corner[1];
    for (int axis = 0; axis < 2; axis++) {
        crop->centre[axis] -= corner[axis];
        map->photometry.centre[axis] -= corner[axis];
        map->optics.to_frame[axis][2] -= corner[axis];
    }
    lens_of_camera(lens, map);
}

void faces_cut_out(Scene *scene, const SourceLayout *layout) {
    for (int camera = 0; camera < scene->count; camera++)
        if (scene->lenses[camera].is_face)
            cut_out(&scene->maps[camera], &scene->lenses[camera], layout);
}

WeftImage face_of_frame(const Lens *lens, const WeftImage *frame) {
    return image_part(frame, lens->corner[0], lens->corner[1], lens->width, lens->height);
}
