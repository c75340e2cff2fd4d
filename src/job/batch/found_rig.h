/* A rig that one job of a batch has found, and that another takes in place of calibrating. Unlike a
 * project, it changes none of the job's defaults, such as levelling by the motion data. */
#ifndef WEFT_JOB_BATCH_FOUND_RIG_H
#define WEFT_JOB_BATCH_FOUND_RIG_H

#include <weft/job.h>

typedef struct Message {
    struct Message *next;
    WeftLogLevel level;
    char text[];
} Message;

/* Initialise it to zeros. */
typedef struct FoundRig {
    WeftRig *rig;
    Message *messages; /* What its calibration has logged, in order. */
} FoundRig;

/* What a batch tells a job, and learns from it, beyond the public parameters. */
typedef struct BatchLink {
    const FoundRig *found;  /* It may be NULL. */
    const char *other_shot; /* The rig is that of another shot, which has this name. */
    bool checks_seam;       /* The job fails unless the rig closes its seam. */
    /* Unless this is NULL, a calibration stores each input's report here, even if it fails. */
    WeftCameraReport *reports;
} BatchLink;

/* As weft_job_open. `link` may be NULL, and is used only during the call. */
WeftStatus job_open_linked(const char *const *inputs, int input_count, const WeftJobParams *params,
                           const BatchLink *link, WeftJob **job, WeftError *error);

/* Sets job->rig, if the job is linked to a rig that serves. Its inputs are open and in step. */
WeftStatus found_rig_take(WeftJob *job, WeftError *error);

/* A WeftLog that adds to the messages of a FoundRig. */
void found_rig_keep_message(void *found, WeftLogLevel level, const char *text);
void found_rig_release(FoundRig *found);

#endif
