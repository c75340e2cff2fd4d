/* Aligning two shots of a stack directly from their pixels, through the lens model. */
#ifndef WEFT_STITCH_SHOT_ALIGN_H
#define WEFT_STITCH_SHOT_ALIGN_H

#include "light/shot.h"
#include "rig/camera_map.h"

/* It takes positions in one shot to those of the same scene points in another. */
typedef struct ShotMotion {
    const CameraMap *from, *to;
    /* It is applied to rays between the two maps. Besides the turn that the rig's poses lack, it
     * takes up a wrong focal length and a little movement of the camera. */
    Matrix3 homography;
    bool is_still; /* Every pixel stays where it is, and the other fields do not matter. */
} ShotMotion;

bool shot_motion_apply(const ShotMotion *motion, double x, double y, double position[2]);

/* Returns the motion that is `first`, and then `second`. */
ShotMotion shot_motion_chain(const ShotMotion *first, const ShotMotion *second);

/* Completes a motion whose maps are set. `matches` tells whether the shots then show one scene. */
WeftStatus shots_align(const Shot *from, const Shot *to, ShotMotion *motion, bool *matches,
                       WeftError *error);

#endif
