/* Which layer has each cell, kept in step with the seams as they move.
 *
 * A seam's old course and its new one enclose the cells that change hands. How often they wind
 * round each cell says which those are, on a plane, a cylinder and a sphere alike. */
#ifndef WEFT_SEAM_TERRITORY_H
#define WEFT_SEAM_TERRITORY_H

#include "seam/search.h"

typedef struct Change {
    const Arc *arc;
    Span before;
    const Path *after;
} Change;

typedef struct Territory {
    const Layout *layout;
    u16 *claims; /* on whose side of the seams each cell lies */
    u16 *labels; /* the same, but for holes in that layer, which stay with another */
    u16 *proposed;
    i8 *turns;       /* for each cell, the winding's change from the one to its left */
    int *row_turns;  /* and for each row's first cell, from the one above */
    int top, bottom; /* the rows whose labels have changed since these were reset */
} Territory;

/* `labels` is kept. A failure is left in the arena. */
void territory_plan(Territory *territory, Arena *arena, const Layout *layout, u16 *labels);

/* The changes together leave every layer's outline closed. False, with nothing done, if seams would
 * cross or a layer would mostly get cells that it does not have. */
bool territory_change(Territory *territory, const Change *changes, int count);

#endif
