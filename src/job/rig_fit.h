/* Checks that a job's inputs are what the rig that it was given expects. */
#ifndef WEFT_JOB_RIG_FIT_H
#define WEFT_JOB_RIG_FIT_H

#include <weft/job.h>

/* Fails with WEFT_ERROR_DATA for an input of the wrong kind. The first frames have been read. */
WeftStatus rig_fit_check_kinds(WeftJob *job, WeftError *error);

/* Warns if the rig's time offsets are used on other recordings than those that it names. */
void rig_fit_check_offsets(WeftJob *job);

/* Warns if the inputs are the files that the rig names, in another order. */
void rig_fit_check_order(WeftJob *job);

/* Says what an input's pixels seem to be, from the frame that it has been started at. Only if that
 * is blank, as in a fade, is the file read again. */
WeftStatus rig_fit_judge(WeftJob *job, int input, WeftPictureKind *kind, WeftError *error);

#endif
