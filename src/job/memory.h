/* Keeping a job to its memory limit, and large stills out of memory even without one. */
#ifndef WEFT_JOB_MEMORY_H
#define WEFT_JOB_MEMORY_H

#include <weft/job.h>

/* Initialise it to zeros. */
typedef struct Memory {
    WeftSpool *spool;  /* The stills lie there, or it is NULL. */
    bool has_no_spool; /* One was wanted, though not needed, and could not be made. */
    int threads;       /* With a spool, this many stills are decoded at once. */
    uint64_t peak;     /* the most that the process had ever taken when the job was opened */
} Memory;

void memory_begin(WeftJob *job);

/* These return what the process takes now, with a margin, and what the limit leaves beside that,
 * but at least 1. Both are 0 if there is no limit. */
uint64_t memory_taken(const WeftJob *job);
uint64_t memory_left(const WeftJob *job);
/* Returns what will be left once the process has taken this much more. */
uint64_t memory_left_after(const WeftJob *job, uint64_t bytes);

/* Returns the most that decoding a still may take, beside the picture itself. */
uint64_t memory_for_decoder(const WeftMediaInfo *info);

/* Call it when an input has been opened. It makes the spool if the inputs so far, and as many more
 * like this one as are to come, are too large for memory. */
WeftStatus memory_admit_input(WeftJob *job, int input, WeftError *error);

/* Gives the reader of one of the job's own inputs the spool, if there is one. */
void memory_guide_reader(const WeftJob *job, WeftReaderParams *params);

/* The inputs that are opened next are judged afresh. */
void memory_forget_inputs(WeftJob *job);

/* Fails if the process has passed the limit since the job was opened. */
WeftStatus memory_check(const WeftJob *job, WeftError *error);

#endif
