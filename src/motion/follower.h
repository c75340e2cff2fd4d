/* Keeps a turning rig's picture level and steady as its frames come, from the past alone. */
#ifndef WEFT_MOTION_FOLLOWER_H
#define WEFT_MOTION_FOLLOWER_H

#include "motion/horizon.h"
#include "motion/lowpass.h"

typedef struct Follower {
    bool locks;  /* The heading stays that of the first frame. */
    bool levels; /* Otherwise the picture tilts as the rig does, as smoothly as it turns. */
    bool knows_up;
    Matrix3 attitude; /* from the rig's axes to those that it had in the first frame */
    double up[3];     /* in those first axes, by all that has been seen so far */
    Lowpass smooth_up, smooth_heading;
    Horizon horizon;
    double heading; /* that the picture faces */
} Follower;

/* `up` is in the rig's axes, or NULL if it is not known. */
Follower follower_start(bool locks, bool levels, const double up[3]);

/* Moves on by a frame. `turn` takes the rig's new axes to those that it had `seconds` before. */
void follower_step(Follower *follower, const Matrix3 *turn, double seconds);

/* Moves the direction of up by a share from 0 to 1 towards one that is given in the rig's axes. The
 * picture follows over some seconds. */
void follower_see_up(Follower *follower, const double up[3], double share);

/* Returns the rotation from the rig's axes to the level, steady world. */
Matrix3 follower_to_world(const Follower *follower);

#endif
