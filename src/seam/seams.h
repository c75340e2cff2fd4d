/* What the files behind weft/seam.h share. */
#ifndef WEFT_SEAM_SEAMS_H
#define WEFT_SEAM_SEAMS_H

#include "seam/seamer.h"

/* How a layer that was given lies over its window, which is the part on the canvas. */
typedef struct Placed {
    int width, height;
    int skipped[2];
} Placed;

struct WeftSeams {
    Seamer seamer;
    Placed *placed;
    DeviceRef coverage;
    Path found;
    int feather; /* that the ramps are of; 0 if they are out of date */
    DeviceRef ramps;
};

WeftStatus seams_check_layer(const WeftSeams *seams, int layer, WeftError *error);

/* Fails unless the two have a seam. */
WeftStatus seams_find_pair(const WeftSeams *seams, int layer, int other, const Pair **pair,
                           WeftError *error);

#endif
