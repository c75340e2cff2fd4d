/* The canvas: the small picture of the scene on which seams and coarse bands are worked out. For a
 * rig it is a window of the rig's own sphere, so neither depends on the panorama's projection.
 * Cell (i, j) reaches from the place (i, j) to (i + 1, j + 1). */
#ifndef WEFT_STITCH_CANVAS_H
#define WEFT_STITCH_CANVAS_H

#include "seam/layout.h"
#include "stitch/scene.h"

enum { MOST_LEVELS = 8 };

typedef struct Canvas {
    SeamGrid cells;
    int levels; /* above the canvas itself; its sides can be halved this often */
    bool of_rays;
    double origin[2], cell[2]; /* in longitude and latitude downwards, or in pixels */
    double cell_pixels;        /* about how many of the panorama's pixels a cell is wide */
} Canvas;

Canvas canvas_choose(const Scene *scene, bool still);

/* x is within half a turn of the canvas's middle, if there are turns. */
void canvas_place(const Canvas *canvas, const double spot[3], double place[2]);
void canvas_spot(const Canvas *canvas, double x, double y, double spot[3]);

#endif
