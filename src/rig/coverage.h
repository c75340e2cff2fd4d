/* Which pixels of a view the cameras cover, for the searches that choose its window. */
#ifndef WEFT_RIG_COVERAGE_H
#define WEFT_RIG_COVERAGE_H

#include "rig/rig.h"
#include "rig/view_map.h"

typedef struct Cone {
    double axis[3], cosine;
} Cone;

typedef struct Coverage {
    const WeftRig *rig;
    WeftRig *on_ground; /* For a bird's-eye view, `rig` is this copy. */
    int recent;         /* The camera that covered the last pixel, which is tried first. */
    Cone *cones;        /* Each holds all that one camera sees. */
} Coverage;

/* `altitude` is that of the view's map. Release the result even if this fails. */
WeftStatus coverage_init(Coverage *coverage, const WeftRig *rig, double altitude, WeftError *error);
void coverage_release(Coverage *coverage);

/* Whether a position in a camera's frame is inside its crop and outside its masks. */
bool coverage_is_usable(const Coverage *coverage, int camera, double x, double y);

/* Whether one camera covers a ray, and where in its frame. */
bool coverage_by_camera(const Coverage *coverage, int camera, const double ray[3], double at[2]);

/* Whether any camera covers a pixel of the map's window. */
bool coverage_of_pixel(Coverage *coverage, const ViewMap *map, int x, int y);

WeftStatus coverage_fail_empty(WeftError *error);

#endif
