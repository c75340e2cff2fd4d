/* Opens and runs the jobs of a batch. */
#ifndef WEFT_JOB_BATCH_WORK_H
#define WEFT_JOB_BATCH_WORK_H

#include "job/batch/entries.h"

/* Finds the rig that a stitch of these files would have, and keeps what that logs for later.
 * `found` starts empty, and stays so after a failure. */
WeftStatus work_calibrate(WeftBatch *batch, CardFile *const *files, int count,
                          const BatchLink *link, FoundRig *found, WeftError *error);

/* Does a planned job, and sets its state. The call itself fails only if the batch must stop. */
WeftStatus work_do(WeftBatch *batch, Entry *entry, WeftError *error);

#endif
