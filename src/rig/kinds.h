/* What there is to know of each lens and each projection. */
#ifndef WEFT_RIG_KINDS_H
#define WEFT_RIG_KINDS_H

#include <weft/rig.h>

#include "rig/projection.h"

typedef struct LensKind {
    Projection projection;
    int pto_number; /* `f` on an `i` line */
    bool crops_to_circle;
    double hfov_limit; /* the field of view is less than this */
} LensKind;

typedef struct ProjectionKind {
    const char *name;
    Projection projection;
    int pto_number; /* `f` on a `p` line; a cube stands there as equirectangular */
    double max_hfov;
    /* How many degrees aside and up of the centre it shows without looking absurd. */
    double useful[2];
} ProjectionKind;

/* NULL if there is none. Both are numbered without gaps. */
const LensKind *lens_kind(WeftLens lens);
const ProjectionKind *projection_kind(WeftProjection projection);

static inline bool projection_is_cube(WeftProjection projection) {
    return projection == WEFT_PROJECTION_CUBEMAP || projection == WEFT_PROJECTION_EAC;
}

#endif
