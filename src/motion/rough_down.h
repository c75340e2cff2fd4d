/* Tells the vertical from a scene's horizontals, and down from up. */
#ifndef WEFT_MOTION_ROUGH_DOWN_H
#define WEFT_MOTION_ROUGH_DOWN_H

#include "motion/lighting.h"
#include "motion/segments.h"

/* Directions that are further apart than this are rivals. Nearer ones are the same answer. */
#define ROUGH_DOWN_RIVALS RADIANS(40.0)

typedef struct RoughDown {
    bool is_clear;  /* It has a clear lead over every rival. */
    double down[3]; /* a unit vector, good to about ten degrees */
} RoughDown;

/* Down is sought within `reach` radians of the unit vector `guess`, and is likelier near it. */
WeftStatus rough_down_find(const Segments *segments, const Lighting *lighting,
                           const double guess[3], double reach, RoughDown *rough, WeftError *error);

#endif
