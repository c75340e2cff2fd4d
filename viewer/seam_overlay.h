/* A stitcher's seam map, redrawn in the panorama's own projection. */
#ifndef WEFT_VIEWER_SEAM_OVERLAY_H
#define WEFT_VIEWER_SEAM_OVERLAY_H

#include "viewport.h"

/* A short straight piece of a seam. */
typedef struct Stroke {
    Point ends[2]; /* in the panorama */
    int cameras[2];
} Stroke;

/* Start from zeros, and free `strokes`. */
typedef struct Outline {
    Stroke *strokes;
    int count, capacity;
} Outline;

/* Here and below, `view` is the panorama's, in the rig's axes. */
WeftStatus outline_trace(Outline *outline, const WeftSeamMap *map, const WeftView *view,
                         const FootageInfo *info, WeftError *error);

/* Which cell of the map each pixel of an overlay shows. Start from zeros, and free `cells`. */
typedef struct CellTable {
    Size size;
    int32_t *cells; /* -1 for none */
    WeftView view;  /* that it was filled for */
} CellTable;

/* Paints the cost, or else a translucent colour for each camera. The overlay covers the panorama
 * in about the map's detail; it is allocated, like the table, the first time. */
WeftStatus overlay_paint(WeftImage *overlay, CellTable *table, const WeftSeamMap *map,
                         const WeftView *view, const FootageInfo *info, bool cost,
                         WeftError *error);

#endif
