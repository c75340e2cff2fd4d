/* Fits one camera's pose to its marks, some of which may be wrong. */
#ifndef WEFT_CALIB_GROUND_POSE_FIT_H
#define WEFT_CALIB_GROUND_POSE_FIT_H

#include <weft/rig.h>

#include "calib/ground/plane_pose.h"

/* Camera 0 of `lens` is the camera, unrotated and at the origin. There are at least MINIMAL_MARKS
 * marks, and no two are alike. `errors` gets each one's reprojection error in pixels. A mark whose
 * error is over `tolerance` is left out of the fit, if enough others agree. */
WeftStatus pose_fit(const WeftRig *lens, const Mark *marks, int count, double tolerance,
                    PlanePose *pose, double *errors, WeftError *error);

#endif
