/* Planning one camera's part in one tile. */
#ifndef WEFT_STITCH_PATCH_H
#define WEFT_STITCH_PATCH_H

#include "stitch/fit.h"
#include "stitch/plan.h"

/* The spots of a tile. Those that the view has no answer for are not numbers. */
typedef struct Survey {
    int face;
    Box pixels;
    bool is_whole; /* every sample has a spot */
    double samples[FIT_SAMPLES][3];
    double reach; /* radians from the middle sample to the farthest */
    bool has_grids;
    double grids[2][TILE_PIXELS][3];
} Survey;

void survey_tile(const Plan *plan, int face, Box pixels, Survey *survey);

/* A patch's `mask` and `map` count from the start of these. */
typedef struct PatchLists {
    ByteVector patches, masks, maps;
} PatchLists;

/* Adds a patch if the camera sees any of the tile. */
void patch_plan(const Plan *plan, Survey *survey, int tile, int camera, PatchLists *lists);

#endif
