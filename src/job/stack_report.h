/* Telling the caller what the stitcher made of bracketed shots. */
#ifndef WEFT_JOB_STACK_REPORT_H
#define WEFT_JOB_STACK_REPORT_H

#include <weft/job.h>

/* Call it once a frame has been stitched. */
void report_stacks(WeftJob *job);

#endif
