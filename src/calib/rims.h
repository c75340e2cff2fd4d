/* The circles of a job's pictures, and what they say of the frames' true shape. */
#ifndef WEFT_CALIB_RIMS_H
#define WEFT_CALIB_RIMS_H

#include "calib/circle.h"
#include "calib/job.h"

typedef struct RimSearch {
    Job *job;
    int parts;                  /* pictures in each input */
    Ellipse rims[MAX_PICTURES]; /* in frame pixels; zeros if there is none */
    bool found[MAX_PICTURES];   /* a dual fisheye has rims even if they cannot be seen */
} RimSearch;

WeftStatus rims_find(RimSearch *search);

/* A circle's width over its height in the picture's frames. */
double rims_squeeze(const RimSearch *search, int index);

#endif
