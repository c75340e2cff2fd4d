/* The state behind weft/seam.h, which seams.c and seams_pictures.c share. */
#ifndef WEFT_SEAM_SEAMS_H
#define WEFT_SEAM_SEAMS_H

#include "seam/finder.h"

/* The size of a caller's layer, and how many of its columns and rows lie off the canvas to the left
 * and above. */
typedef struct Placement {
    int width, height;
    int skipped[2];
} Placement;

struct WeftSeams {
    WeftDevice *device; /* The seams hold a reference to it. */
    SeamFinder finder;
    Placement *placements;
    DeviceRef coverage;
    Path found;
    int feather; /* The feather width of `ramps`, or 0 if they are out of date. */
    DeviceRef ramps;
};

WeftStatus seams_check_layer(const WeftSeams *seams, int layer, WeftError *error);

/* Finds the pair of two layers, and fails if there is no seam between them. */
WeftStatus seams_find_pair(const WeftSeams *seams, int layer, int other, const Pair **pair,
                           WeftError *error);

#endif
