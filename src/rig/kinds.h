/* The properties of each output projection. */
#ifndef WEFT_RIG_KINDS_H
#define WEFT_RIG_KINDS_H

#include <weft/rig.h>

#include "base/cube.h"
#include "base/lens_models.h"

/* Hugin's number for a Panini projection whose compression is not 1. */
enum { PTO_GENERAL_PANINI = 19 };

typedef struct ProjectionKind {
    const char *name;
    Projection projection; /* For Panini's, it is the cylinder that it looks at. */
    int pto_number;        /* The value of `f` on a `p` line. It is the nearest that Hugin has. */
    double max_hfov;
    /* How many degrees from the centre it can show without extreme distortion, horizontally and
     * vertically. */
    double max_useful_angles[2];
} ProjectionKind;

/* Returns NULL for an unknown value. The enum is numbered without gaps. */
const ProjectionKind *projection_kind(WeftProjection projection);

/* Whether Hugin lacks it, so that a `#weft view` line names it. */
static inline bool projection_is_wefts(WeftProjection projection) {
    return projection_is_cube(projection) || projection == WEFT_PROJECTION_GROUND;
}

#endif
