/* Writing a job's intermediate pictures. */
#ifndef WEFT_JOB_DUMP_H
#define WEFT_JOB_DUMP_H

#include <weft/job.h>

/* A WeftDump whose `user` is the job: it writes NAME.png in the dump folder. A failure is kept for
 * weft_job_dump, so that it does not cost the job its outputs. */
void dump_to_folder(void *job, const char *name, const WeftImage *picture);

#endif
