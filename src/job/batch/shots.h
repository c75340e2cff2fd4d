/* The jobs of 360 cameras, and the rig that a camera's shots share. */
#ifndef WEFT_JOB_BATCH_SHOTS_H
#define WEFT_JOB_BATCH_SHOTS_H

#include "job/batch/entries.h"

/* Plans a job for each shot that the survey has found, or for each bracket of them. */
WeftStatus shots_plan(WeftBatch *batch, WeftError *error);

/* Links a shot's job to its camera's rig, which is that of the first shot whose lenses match well.
 * Shots that are done count too, so that a resumed batch chooses as the first one did. */
WeftStatus shots_choose_rig(WeftBatch *batch, Entry *entry, BatchLink *link, WeftError *error);

#endif
