/* Parts a rig's attitude into its tilt and its heading. */
#ifndef WEFT_MOTION_HORIZON_H
#define WEFT_MOTION_HORIZON_H

#include "base/vector.h"

#define STRAIGHT_UP ((const double[3]){0, -1, 0})

/* An attitude is given in some frame that turns slowly if at all, such as the rig's first pose. */
typedef struct Horizon {
    Matrix3 correction; /* from that frame to a level one */
    Matrix3 to_level;   /* from the rig's axes to the level frame */
    double heading;     /* to the right, in radians, counting whole turns */
} Horizon;

/* `attitude` takes the rig's axes to the frame, in which `up` is given. */
Horizon horizon_start(const Matrix3 *attitude, const double up[3]);

/* Moves on by `seconds`. An `up` that is 0 leaves the level as it was. */
void horizon_step(Horizon *horizon, const Matrix3 *attitude, const double up[3], double seconds);

/* Returns the rotation from the rig's axes to a level world that faces this heading. */
Matrix3 horizon_facing(const Matrix3 *to_level, double heading);

#endif
