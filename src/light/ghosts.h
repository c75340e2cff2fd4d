/* Deghosting: finding where a shot shows something else than the reference does. */
#ifndef WEFT_LIGHT_GHOSTS_H
#define WEFT_LIGHT_GHOSTS_H

#include "light/cells.h"
#include "light/shot.h"

/* Shots that are aligned and of one size, from the darkest to the brightest. */
typedef struct Bracket {
    const Shot *shots;
    int count, reference;
} Bracket;

/* Fills a map for each shot, one after another, with how far it can be trusted, from 0 to 1. */
WeftStatus ghosts_find(Pool *pool, const Bracket *bracket, const Cells *cells, float *trust,
                       WeftError *error);

#endif
