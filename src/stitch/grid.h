/* The grid is the small picture of the scene on which seams and low-frequency bands are worked out.
 * For a rig it is the part of the rig's own sphere that the cameras see, so it serves every view.
 * Cell (i, j) reaches from the grid coordinates (i, j) to (i + 1, j + 1). */
#ifndef WEFT_STITCH_GRID_H
#define WEFT_STITCH_GRID_H

#include "seam/layout.h"
#include "stitch/scene.h"

enum { MOST_LEVELS = 8 };

typedef struct Grid {
    SeamGrid cells;
    int levels;                /* Its sides can be halved this often. */
    double origin[2], cell[2]; /* in longitude and latitude downwards, or in pixels for layers */
    GridGeometry geometry;     /* the same, for the kernels */
} Grid;

/* The grid is no finer than an output needs that has this many pixels, each `pixel` radians wide.
 */
Grid grid_choose(const Scene *scene, double pixel, double pixel_count, bool still);

/* The ray at grid coordinates. */
void grid_ray(const Grid *grid, double x, double y, double ray[3]);

#endif
