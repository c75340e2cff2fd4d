/* The label map says which layer owns each cell, and is updated as seams move.
 *
 * A seam's old path and its new path together enclose the cells that change owner. The winding
 * number of that closed curve identifies those cells, on a plane, a cylinder and a sphere alike. */
#ifndef WEFT_SEAM_LABEL_MAP_H
#define WEFT_SEAM_LABEL_MAP_H

#include "seam/search.h"

/* A span of an arc, and the path that is to replace it. */
typedef struct PathChange {
    const Arc *arc;
    Span before;
    const Path *after;
} PathChange;

typedef struct LabelMap {
    const Layout *layout;
    u16 *regions; /* For each cell, the layer on whose side of the seams it lies. */
    /* The same as `regions`, except that a hole in that layer keeps its former owner. */
    u16 *labels;
    u16 *proposed;
    i8 *winding_steps; /* For each cell, its winding number minus that of the cell on its left. */
    int *row_winding_steps; /* The same for each row's first cell, relative to the cell above. */
    /* The range of rows whose labels have changed since the caller last reset it. */
    int top, bottom;
} LabelMap;

/* The map keeps the pointer `labels`, and updates the labels in place. A failure is left in the
 * arena. */
void label_map_plan(LabelMap *label_map, Arena *arena, const Layout *layout, u16 *labels);

/* Applies changes that together leave every layer's outline closed. Returns false, with nothing
 * changed, if seams would cross, or if most of the cells that change owner are not covered by their
 * new owner. */
bool label_map_apply(LabelMap *label_map, const PathChange *changes, int count);

#endif
