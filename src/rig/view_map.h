/* A view map converts between rays and the pixels of a view. Rays are unit vectors in the rig's
 * space. A map holds no pointers, and any number of threads may read it. */
#ifndef WEFT_RIG_VIEW_MAP_H
#define WEFT_RIG_VIEW_MAP_H

#include <weft/view.h>

#include "base/cube.h"
#include "base/projection.h"

enum { ANY_FACE = -1 };

typedef struct ViewMap {
    WeftView view;                    /* All its defaults are resolved, including the window. */
    int width, height;                /* The size of the window. */
    double pixels_per_radian;         /* Along a row, at the centre of the canvas or of a face. */
    bool wraps;                       /* The window's right edge continues at its left edge. */
    bool pole_at_top, pole_at_bottom; /* The window wraps, and that edge of it is a pole. */
    double altitude; /* How many metres over the ground a bird's-eye view's rays start, or 0. */
    int face_count;  /* It is CUBE_FACES or 1. */

    Projection projection;
    Matrix3 from_rig;
    /* These map between the window's pixels and the projection plane. */
    double centre[2], scale[2], inverse_scale[2];
} ViewMap;

/* Takes a caller's view, which may be from an older release, and validates it. */
WeftStatus view_map_init(ViewMap *map, const WeftView *view, WeftError *error);
/* The view must be complete and valid, but may be larger than an image can be. */
void view_map_init_valid(ViewMap *map, const WeftView *view);

/* Makes a bird's-eye view show the same ground from another altitude. */
void view_map_set_altitude(ViewMap *map, double altitude);

/* Finds the ray of a position in the window. Outside the window the projection is extrapolated,
 * round the sphere and over the poles. On a cube, the given face is extrapolated, and ANY_FACE
 * selects the face that holds the position. Other projections ignore `face`. */
bool view_map_ray(const ViewMap *map, int face, double x, double y, double ray[3]);

/* Finds the position of a ray of any length. It may lie outside the window. */
bool view_map_position(const ViewMap *map, int face, const double ray[3], double position[2]);

/* Returns the pixels of a face, or the whole window if the view is not a cube. Faces are numbered
 * in raster order, and tile the window. */
WeftRect view_map_face_rect(const ViewMap *map, int face);

/* Pixel p of a face lies at (p - centre) * scale on the plane of the face's projection. On an
 * equi-angular cube, those coordinates are angles. */
typedef struct FacePlane {
    double centre[2], scale[2];
    Matrix3 from_rig;
} FacePlane;

FacePlane view_map_face_plane(const ViewMap *map, int face);

#endif
