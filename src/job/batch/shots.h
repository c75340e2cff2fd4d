/* The jobs of 360 cameras, and the rig that a camera's shots share. */
#ifndef WEFT_JOB_BATCH_SHOTS_H
#define WEFT_JOB_BATCH_SHOTS_H

#include "job/batch/entries.h"

/* Plans a job for each shot that the survey has found, or for each bracket of them. */
WeftStatus shots_plan(WeftBatch *batch, WeftError *error);

/* Gives a shot the rig of an earlier shot of its camera that fits it, or else its own. Shots that
 * are done count too, so that a resumed batch chooses as the first one did. */
WeftStatus shots_choose_rig(WeftBatch *batch, Entry *entry, WeftError *error);

#endif
