/* Opening a job that blends layers. */
#ifndef WEFT_JOB_LAYERS_H
#define WEFT_JOB_LAYERS_H

#include <weft/job.h>

WeftStatus layers_open(WeftJob *job, const char *const *names, int count, WeftError *error);

#endif
