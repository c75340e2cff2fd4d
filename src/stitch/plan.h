/* What every part of a stitcher is planned from. */
#ifndef WEFT_STITCH_PLAN_H
#define WEFT_STITCH_PLAN_H

#include "stitch/canvas.h"
#include "stitch/formats.h"

typedef struct Plan {
    WeftDevice *device;
    Arena arena;
    WeftStitchParams params; /* its pointers serve only while planning */
    Scene scene;
    Formats formats;
    Canvas canvas;
    WeftImage *inputs;  /* for each camera, a description of its frames as they are given */
    WeftImage *sources; /* and as the warp reads them */
    int taps;
} Plan;

/* Runs jobs on the pool, while the progress that is reported goes from `from` to `to`. */
WeftStatus plan_run(const Plan *plan, int count, PoolJob *run, void *context, double from,
                    double to, WeftError *error);

#endif
