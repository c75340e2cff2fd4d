/* libweft-calib: finds where cameras are over flat ground, from marked points. */
#ifndef WEFT_GROUND_H
#define WEFT_GROUND_H

#include <weft/rig.h>

/* A mark on the ground, as one camera sees it. The size of this struct is fixed. */
typedef struct WeftGroundPoint {
    int camera;
    double u, v; /* in pixels of a picture of the camera's width and height */
    /* In metres. In the bird's-eye view x runs to the right, and y runs up or down, whichever puts
     * the cameras above the ground. */
    double x, y;
} WeftGroundPoint;

/* Gives each enabled camera the rotation and position that best fit its points, and keeps its lens.
 * Each needs at least four points, not all near one line. The rig's origin comes to lie above the
 * points' origin, at the cameras' mean height, which becomes the rig's ground. The rig's z axis
 * points up the bird's-eye view.
 *
 * `errors` may be NULL. It gets each point's reprojection error in pixels. After a failure the rig
 * is unchanged. */
WEFT_API WeftStatus weft_rig_solve_ground(WeftRig *rig, const WeftGroundPoint *points, int count,
                                          double *errors, WeftError *error);

#endif
