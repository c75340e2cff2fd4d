/* The points that are followed from a key frame. The picture is divided into cells, which are fixed
 * in the rig's axes. Each gives a key frame at most one point, and remembers whether what it shows
 * is fixed to the rig. */
#ifndef WEFT_MOTION_POINTS_H
#define WEFT_MOTION_POINTS_H

#include "motion/block_search.h"
#include "motion/patch.h"

/* Fewer points than this settle nothing. */
enum { MIN_POINTS = 10 };

typedef struct Point {
    Patch patch;
    Alignment seen; /* in the last frame where it was found */
    /* Where it was last, and how far it moved in that frame, in the key frame's axes. */
    double place[3], velocity[3];
    double trust;             /* It grows towards 1 while the point moves with the scene. */
    double whitening[2][3];   /* see patch_whitening() */
    int home, cell;           /* in the key frame, and where it was last found */
    bool is_found, is_inlier; /* It was found in this frame, and it moved with the scene. */
    bool is_still, has_moved; /* in the picture, since the key frame */
    bool is_fixed;            /* It once stayed still while the scene turned. */
} Point;

typedef struct Cell {
    double weight; /* 1, or less as the cell proves to show something that is fixed to the rig */
    const Point
        *predecessor; /* the old point whose history a new key frame's point here takes on */
    int balance;      /* how many of its points have moved, less those that are still */
    bool was_fixed;   /* Its point in the key frame before was fixed to the rig. */
    bool is_hidden;   /* Its own point was fixed to the rig, and is not to be found now. */
} Cell;

typedef struct Points {
    Grid grid;
    uint8_t *usable; /* a byte for each pixel, which is 0 near what the rig does not see */
    Cell *cells;
    int columns, rows;
    Point *list, *spare;
    int count;
} Points;

/* Returns false if there is no memory. The points must be freed even then. */
bool points_alloc(Points *points, const Grid *grid, const WeftImage *seen);
void points_free(Points *points);

/* Drops the points, and all that the cells remember. */
void points_reset(Points *points);

/* Replaces the points by those of a new key frame, whose axes `to_key` takes to the old one's.
 * Returns false, and keeps the old points, if the frame has too few corners. */
bool points_renew(Points *points, const Level *level, const Matrix3 *to_key);

/* Seeks each point in a frame. `to_key` is the rotation of the frame before. */
void points_follow(Points *points, const Level *level, const Matrix3 *to_key, const Turns *turns);

/* Gives where a point should be in this frame, in the key frame's axes. */
void point_expected(const Point *point, double place[3]);

/* Updates the points and the cells, once the frame's rotation and its inliers are known. */
void points_learn(Points *points, const Matrix3 *to_key);

/* Weakens by a share the cells' belief that they show something that is fixed to the rig. */
void points_forget(Points *points, double share);

/* Forgets the vehicle, and trusts only the points that are still. */
void points_trust_still(Points *points);

#endif
