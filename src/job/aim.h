/* Aims each frame's view: along the path, in a world that is level and steady. */
#ifndef WEFT_JOB_AIM_H
#define WEFT_JOB_AIM_H

#include "job/sensor.h"

#include <weft/job.h>

typedef struct Aim {
    /* A fixed level has turned the rig by this, from its axes as it was opened to those it has. */
    Matrix3 level;
    struct WeftKeyFrame *keys;
    int *key_lines; /* where each key stands in its file */
    int key_count;
    WeftView planned; /* The stitcher is made for this: the job's view, or if unseen, a key's. */
    Sensor sensor;
    struct Stabiliser *stabiliser;
    WeftView view; /* of the frame that the job is at, in the level world */
} Aim;

/* Reads the motion file that the settings name, so that a fault in it shows before any long work.
 */
WeftStatus aim_read_log(WeftJob *job, WeftError *error);

/* Levels the job's rig, unless stabilising will. The rig is complete. */
WeftStatus aim_level(WeftJob *job, WeftError *error);

bool aim_has_turned_rig(const WeftJob *job);

/* Checks the path, and prepares to stabilise. The job has its view, and no stitcher yet. */
WeftStatus aim_open(WeftJob *job, WeftError *error);

/* Sets the view of the frame that the job has just moved to, in the frame and in the stitcher. */
WeftStatus aim_frame(WeftJob *job, WeftError *error);

/* Whether the view, in the rig's axes, may change from frame to frame. */
bool aim_is_moving(const WeftJob *job);

void aim_release(Aim *aim);

#endif
