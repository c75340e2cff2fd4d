/* The grid is the small picture of the scene on which seams and low-frequency bands are worked out.
 * For a rig it is the part of the rig's own sphere that the cameras see, so it serves every view.
 * Cell (i, j) reaches from the grid coordinates (i, j) to (i + 1, j + 1). */
#ifndef WEFT_STITCH_GRID_H
#define WEFT_STITCH_GRID_H

#include "base/exact_math.h"
#include "kernels/tiles/view.h"
#include "seam/layout.h"
#include "stitch/scene.h"

enum { MOST_LEVELS = 8 };

typedef struct Grid {
    SeamGrid cells;
    int levels; /* The grid's sides can be halved this many times. */
    /* The grid's corner and a cell's size: in radians of longitude and of latitude downwards, or in
     * pixels for layers. */
    double origin[2], cell[2];
    GridGeometry geometry; /* The same numbers, as the kernels take them. */
} Grid;

/* Chooses a grid that is no finer than the output needs. That has `pixel_count` pixels, each
 * `pixel` radians wide. */
Grid grid_choose(const Scene *scene, double pixel, double pixel_count, bool still);

/* The ray at grid coordinates. */
void grid_ray(const Grid *grid, double x, double y, double ray[3]);

/* The rays of the cells' middles. */
typedef struct GridRays {
    const Grid *grid;
    SinCos *columns; /* Their longitudes. The caller frees these, which are NULL without memory. */
} GridRays;

GridRays grid_rays_make(const Grid *grid);

/* Gives the rays of `count` cells in a row. */
void grid_rays_get(const GridRays *rays, int left, int y, int count, Points *points);

#endif
