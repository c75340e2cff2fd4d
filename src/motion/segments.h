/* Finds the straight edges of a scene, which are arcs of great circles in any view. */
#ifndef WEFT_MOTION_SEGMENTS_H
#define WEFT_MOTION_SEGMENTS_H

#include "base/vector.h"

#include <weft/view.h>

typedef struct Segment {
    double middle[3], normal[3]; /* These are unit vectors. The normal is that of its circle. */
    double length;               /* in radians */
    double variance;             /* of its direction, in square radians */
    double weight;               /* It grows with the length and the contrast. */
} Segment;

typedef struct Segments {
    Segment *items; /* Release them with free(), even after a failure. */
    int count;
    double length; /* of all of them */
} Segments;

/* `picture` and `seen` are GRAY pictures in the view, which is equirectangular. Edges are left out
 * where `seen` is 0, and where it changes. */
WeftStatus segments_find(const WeftView *view, const WeftImage *picture, const WeftImage *seen,
                         Segments *segments, WeftError *error);

#endif
