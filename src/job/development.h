/* How a job develops camera raw files, and which profile its outputs get. */
#ifndef WEFT_JOB_DEVELOPMENT_H
#define WEFT_JOB_DEVELOPMENT_H

#include <weft/job.h>

/* Returns the H.273 code of the primaries that raw files are developed to for an output's profile,
 * which may be NULL. */
int development_primaries(const char *profile);

/* Whether an input that has just been opened with its DefaultCrop should be read without it. */
bool development_wants_uncropped(const WeftJob *job, int input);

/* Gives the raw files among the open inputs one white balance, and settles what the writers must do
 * for the profile. It warns of what has no effect on these inputs. */
WeftStatus development_settle(WeftJob *job, WeftError *error);

#endif
