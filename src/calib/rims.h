/* Finds the fisheye circles of all pictures, and from them any anamorphic squeeze of the frames. */
#ifndef WEFT_CALIB_RIMS_H
#define WEFT_CALIB_RIMS_H

#include "calib/calibration.h"
#include "calib/circle.h"

typedef struct RimSearch {
    Calibration *calib;
    int parts;                  /* The number of pictures in each input. */
    Ellipse rims[MAX_PICTURES]; /* In the frame's pixels, or zeros if there is no rim. */
    bool found[MAX_PICTURES];   /* If this is false for a dual fisheye, its rim is assumed. */
} RimSearch;

WeftStatus rims_find(RimSearch *search);

/* Returns the width over the height that a true circle has in the picture's frames. */
double rims_squeeze(const RimSearch *search, int index);

#endif
