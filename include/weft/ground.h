/* libweft-calib: finds where cameras are over flat ground, from marked points. */
#ifndef WEFT_GROUND_H
#define WEFT_GROUND_H

#include <weft/rig.h>

#define WEFT_MAX_GROUND_POINTS 10000
/* A point fits badly if its error is more than this fraction of its picture's diagonal. */
#define WEFT_GROUND_TOLERANCE 0.005

/* A mark on the ground, as one camera sees it. The size of this struct is fixed. */
typedef struct WeftGroundPoint {
    int camera;
    double u, v; /* in pixels of a picture of the camera's width and height */
    /* In metres. In the bird's-eye view x runs to the right, and y runs up or down, whichever puts
     * the cameras above the ground. */
    double x, y;
} WeftGroundPoint;

/* Gives each enabled camera the rotation and position that best fit its points, and keeps its lens.
 * Each needs four points of which no three lie near one line. Points that fit badly are left out,
 * if at least four and two thirds of the camera's points remain. The rig's origin comes to lie
 * above the points' origin, at the cameras' mean height, which becomes the rig's ground. The rig's
 * z axis points up the bird's-eye view. The origin must lie within 1000 km of the cameras.
 *
 * `errors` may be NULL. It gets each point's reprojection error in pixels, or NAN if its camera is
 * disabled. After a failure the rig is unchanged. A message about one camera starts with
 * "camera N: ", which "point N: " follows if one point is at fault. */
WEFT_API WeftStatus weft_rig_solve_ground(WeftRig *rig, const WeftGroundPoint *points, int count,
                                          double *errors, WeftError *error);

#endif
