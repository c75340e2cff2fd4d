/* Proposes runs of photos that may hold panoramas, by their cameras, times and names. */
#ifndef WEFT_JOB_BATCH_PHOTO_RUNS_H
#define WEFT_JOB_BATCH_PHOTO_RUNS_H

#include "job/batch/card.h"

/* Initialise it to zeros, and release it even after a failure. */
typedef struct PhotoRuns {
    CardFile **photos; /* They are in the order of shooting, one camera after another. */
    int count;
    int *lengths; /* How many photos each run has. A 0 follows the last. */
} PhotoRuns;

/* Takes the stills that are still free, and sets their `run`. */
WeftStatus photo_runs_propose(PhotoRuns *runs, const Card *card, WeftError *error);

/* Skips the jobs that an earlier batch made of exactly the same run, so it is not sorted again. */
WeftStatus photo_runs_skip_done(WeftBatch *batch, CardFile *const *photos, int count,
                                WeftError *error);

void photo_runs_release(PhotoRuns *runs);

#endif
