/* Tells which of the points are the world, and not passers-by or the vehicle that carries the rig,
 * and fits the rig's motion to them. */
#ifndef WEFT_MOTION_WORLD_H
#define WEFT_MOTION_WORLD_H

#include "motion/egomotion.h"
#include "motion/points.h"

typedef struct World {
    Observations observations;
    Point **observed; /* the point of each observation */
    /* For this many frames, a few points have moved as the world would round a vehicle. */
    int hints;
    int pause; /* While this runs down after a mistake, no vehicle is recognised. */
} World;

typedef struct WorldFit {
    Egomotion motion;
    int inliers;
    bool is_revised; /* The frames before took other points for the world. */
} WorldFit;

/* Returns false if there is no memory. The world must be freed even then. */
bool world_alloc(World *world, const Points *points);
void world_free(World *world);

/* Fits the motion since the key frame, and marks the points that are its inliers. `before` is the
 * motion of the frame before, and the rig turned by the angle `key_speed` in the key frame. */
WorldFit world_fit(World *world, Points *points, const Egomotion *before, double key_speed);

#endif
