/* A view, prepared for mapping many pixels. Rays are unit vectors in the rig's space. A map is a
 * plain value that any number of threads may read. */
#ifndef WEFT_RIG_VIEW_MAP_H
#define WEFT_RIG_VIEW_MAP_H

#include <weft/view.h>

#include "rig/projection.h"

enum { CUBE_FACES = 6, ANY_FACE = -1 };

typedef struct ViewMap {
    WeftView view;                    /* complete, with its window spelled out */
    int width, height;                /* of the window */
    double pixels_per_radian;         /* along a row, at the centre of the canvas or of a face */
    bool wraps;                       /* the window's left and right edges join */
    bool pole_at_top, pole_at_bottom; /* it wraps, and that edge of the window is one direction */
    int face_count;                   /* CUBE_FACES, or 1 */

    Projection projection;
    Matrix3 from_rig;
    double centre[2], scale[2], inverse_scale[2]; /* window pixels and the projection's plane */
} ViewMap;

/* Takes a caller's view, of any release, and validates it. */
WeftStatus view_map_init(ViewMap *map, const WeftView *view, WeftError *error);
/* For a view that is complete and valid, though perhaps larger than an image. */
void view_map_init_valid(ViewMap *map, const WeftView *view);

/* The ray of a position in the window. Beyond the window's edges the projection's formula carries
 * on: round the join, over the poles. On a cube, a named face's formula carries on beyond that
 * face; ANY_FACE takes the one that holds the position. Other projections ignore `face`. */
bool view_map_ray(const ViewMap *map, int face, double x, double y, double ray[3]);

/* The inverse, which may lie outside the window. The ray may have any length. */
bool view_map_position(const ViewMap *map, int face, const double ray[3], double position[2]);

/* The pixels of a face; for a view that is no cube, the whole window. Faces are numbered in reading
 * order, and tile the window. */
WeftRect view_map_face_rect(const ViewMap *map, int face);

/* Pixel p of a face lies at (p - centre) * scale on the plane of the face's projection. On an
 * equi-angular cube, those coordinates are angles. */
typedef struct FacePlane {
    double centre[2], scale[2];
    Matrix3 from_rig;
} FacePlane;

FacePlane view_map_face_plane(const ViewMap *map, int face);

#endif
