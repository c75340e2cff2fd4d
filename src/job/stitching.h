/* The stitcher of a job that stitches or blends. */
#ifndef WEFT_JOB_STITCHING_H
#define WEFT_JOB_STITCHING_H

#include <weft/job.h>

typedef struct Stitching {
    WeftStitchParams params;
    /* For each camera: how it is demosaiced, and the pointer to that which `params` needs. */
    WeftDemosaicParams *demosaic;
    const WeftDemosaicParams **demosaic_list;
    double *exposure_values; /* This is what `params` points to, unless that is NULL. */
} Stitching;

/* Each chooses the format, starts the inputs if that is still to do, and creates the stitcher. */
WeftStatus stitching_plan_rig(WeftJob *job, WeftError *error);
WeftStatus stitching_plan_layers(WeftJob *job, const WeftCanvas *canvas, WeftError *error);

/* How many frames before the start are stitched and dropped, so that seams and gains settle. */
int stitching_lead_in(const WeftJob *job);

void stitching_close(WeftJob *job);

#endif
