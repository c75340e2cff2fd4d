/* Opens and runs the jobs of a batch. */
#ifndef WEFT_JOB_BATCH_WORK_H
#define WEFT_JOB_BATCH_WORK_H

#include "job/batch/entries.h"

/* Calibrates on these files as a stitch of them would, and keeps what that logs for later.
 * `reports` is as in BatchLink. Release `found` even after a failure. */
WeftStatus work_calibrate(WeftBatch *batch, CardFile *const *files, int count, FoundRig *found,
                          WeftCameraReport *reports, WeftError *error);

/* Does a planned job, and sets its state. The call itself fails only if the batch must stop. */
WeftStatus work_do(WeftBatch *batch, Entry *entry, WeftError *error);

#endif
