/* libweft-job: sorts a camera's card into jobs, and does them all.
 *
 *     weft_job_defaults(&params, sizeof params);
 *     params.outputs[0] = "panoramas";
 *     weft_batch_open((const char *[]){"card"}, 1, &params, &batch, &error);
 *     weft_batch_run(batch, &error);
 *     weft_batch_close(batch);
 *
 * docs/batch.md says how files are sorted and outputs named. */
#ifndef WEFT_BATCH_H
#define WEFT_BATCH_H

#include <weft/job.h>

typedef struct WeftBatch WeftBatch;

typedef enum WeftBatchState {
    WEFT_BATCH_PLANNED = 0, /* a job that has yet to be done */
    WEFT_BATCH_MADE = 1,
    WEFT_BATCH_SKIPPED = 2,   /* Its output was there already. */
    WEFT_BATCH_FAILED = 3,    /* a job that failed, or a file that cannot be read */
    WEFT_BATCH_LEFT_OVER = 4, /* files that belong to no job */
} WeftBatchState;

/* One line of the plan. Later releases append fields. */
typedef struct WeftBatchEntry {
    WeftBatchState state;
    const char *output; /* It is NULL if the files make no job. */
    int input_count;    /* There is at least one. */
    const char *const *inputs;
    /* One line for a person: what kind of job it is, or why it failed or is left over. */
    const char *note;
} WeftBatchEntry;

/* Sorts the files in these folders and all below them, and writes nothing. A name may also be that
 * of one file.
 *
 * `params` are those of every job, whose kind is WEFT_JOB_STITCH. `outputs[0]` is the folder to
 * write to. Each further output is a plain file name, which is appended to the names of the jobs'
 * own. They are copied as by weft_job_open, except that `rig` and `offsets` must outlive the batch.
 * `is_aborted` does not count, as a job that is cancelled is never completed. */
WEFT_API WeftStatus weft_batch_open(const char *const *folders, int folder_count,
                                    const WeftJobParams *params, WeftBatch **batch,
                                    WeftError *error);

/* NULL is fine. */
WEFT_API void weft_batch_close(WeftBatch *batch);

/* Returns NULL past the last entry. It is valid until the batch is run or closed. */
WEFT_API const WeftBatchEntry *weft_batch_entry(const WeftBatch *batch, int index);

/* Creates the folder and does the planned jobs. One that fails does not stop the others, and shows
 * only in its entry. If the call is cancelled, the jobs that are not finished stay planned. */
WEFT_API WeftStatus weft_batch_run(WeftBatch *batch, WeftError *error);

#endif
