/* From the words of a command line to a rig, its inputs, a view and a stitcher. */
#ifndef WEFT_CLI_STITCH_JOB_H
#define WEFT_CLI_STITCH_JOB_H

#include "calibration.h"
#include "mosaic_options.h"
#include "stitching.h"

#include <weft/rig.h>

/* What was not given is 0, NULL, -1 for the projection, and NAN for an angle. */
typedef struct StitchOptions {
    const char *rig;
    double input_aspect;
    CalibrationOptions calibration;
    Size size;
    int width, projection;
    double hfov, yaw, pitch, roll;
    int crop;
    WeftStitchParams params;
    MosaicOptions mosaic;
} StitchOptions;

/* Both fill a StitchOptions; overlap_options fills its `params`. */
extern const Option rig_options[], view_options[];

void stitch_options_defaults(StitchOptions *options);

/* Start from zeros, and close it whatever fails. */
typedef struct StitchJob {
    const char *name; /* for messages: the project, or else the first input */
    WeftRig *rig;
    WeftView view;
    WeftDemosaicParams demosaic;
    Inputs inputs;
    Stitching stitching;
} StitchJob;

/* Whether a name is that of a project, as opposed to a picture. */
bool is_project_name(const char *name);

/* Sets everything but the stitcher, and calibrates if no project is named. The inputs are open. */
WeftStatus stitch_job_open(Run *run, const StitchOptions *options, StitchJob *job,
                           WeftError *error);

/* Creates, or replaces, job->stitching.stitcher on the run's device. The inputs are started. */
WeftStatus stitch_job_plan(Run *run, StitchJob *job, const WeftStitchParams *params,
                           WeftError *error);

void stitch_job_close(StitchJob *job);

/* The rig's view as the options change it. */
WeftStatus choose_view(const WeftRig *rig, const StitchOptions *options, WeftView *view,
                       WeftError *error);

#endif
