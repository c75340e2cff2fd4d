/* The logo that a job lays over the nadir. */
#ifndef WEFT_JOB_NADIR_H
#define WEFT_JOB_NADIR_H

#include <weft/job.h>

/* Reads the logo, if the job has one. It comes before the inputs, so that a wrong name fails early.
 */
WeftStatus nadir_read(WeftJob *job, WeftError *error);

/* Gives the stitcher that logo, in the colours of its output. */
WeftStatus nadir_lay(WeftJob *job, WeftError *error);

#endif
